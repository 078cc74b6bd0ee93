/* The nonlinearities and their slopes. */
#include <math.h>
#include <sleef.h>
#include <string.h>

#include "base/memory.h"
#include "base/vectors.h"
#include "dde/network.h"
#include "kernels/kernel.h"

const char *const rc_dde_activation_names[] = {"identity", "tanh",         "sin", "relu",
                                               "sigmoid",  "half_pi_tanh", NULL};

/* The one width that SLEEF offers under the same names on every processor. */
typedef double pair __attribute__((vector_size(2 * sizeof(double))));

static inline void sine_of_some(size_t count, double *values, double *slopes) {
  pair s = {0};
  memcpy(&s, values, count * sizeof(double));
  if (slopes) {
    const __typeof__(Sleef_sincosd2_u35(s)) both = Sleef_sincosd2_u35(s);
    memcpy(slopes, &both.y, count * sizeof(double));
    s = both.x;
  } else {
    s = Sleef_sind2_u35(s);
  }
  memcpy(values, &s, count * sizeof(double));
}

static void sine(size_t count, double *values, double *slopes) {
  size_t i = 0;
  for (; i + 2 <= count; i += 2) sine_of_some(2, values + i, slopes ? slopes + i : NULL);
  if (i < count) sine_of_some(1, values + i, slopes ? slopes + i : NULL);
}

/* offset + gain tanh(steepness s), by a reservoir's update that has no inputs and no bias. */
RC_WIDEST_VECTORS static void scaled_tanh(double offset, double gain, double steepness,
                                          size_t count, double *restrict values,
                                          double *restrict slopes) {
  enum { PART = 512 };
  double unused_state[PART] = {0};
  for (size_t first = 0; first < count; first += PART) {
    const int size = (int)RC_MIN(count - first, (size_t)PART);
    double *t = values + first;
    rc_kernel_update(&(rc_update){.nodes = size, .unit = 1, .gain = steepness}, NULL, t,
                     unused_state);
    for (int i = 0; slopes && i < size; i++)
      slopes[first + i] = gain * steepness * (1 - t[i] * t[i]);
    for (int i = 0; i < size; i++) t[i] = offset + gain * t[i];
  }
}

void rc_dde_activate(rc_dde_activation activation, size_t count, double *values, double *slopes) {
  switch (activation) {
  case RC_DDE_SIN:
    sine(count, values, slopes);
    break;
  case RC_DDE_TANH:
    scaled_tanh(0, 1, 1, count, values, slopes);
    break;
  case RC_DDE_SIGMOID:
    scaled_tanh(0.5, 0.5, 0.5, count, values, slopes);
    break;
  case RC_DDE_HALF_PI_TANH:
    scaled_tanh(0, M_PI_2, 1, count, values, slopes);
    break;
  case RC_DDE_RELU:
    for (size_t i = 0; slopes && i < count; i++) slopes[i] = values[i] > 0;
    for (size_t i = 0; i < count; i++) values[i] = values[i] < 0 ? 0 : values[i];
    break;
  case RC_DDE_IDENTITY:
    for (size_t i = 0; slopes && i < count; i++) slopes[i] = 1;
  }
}

void rc_dde_softmax(int count, int stride, double *scores) {
  double largest = scores[0], sum = 0;
  for (int c = 1; c < count; c++) largest = fmax(largest, scores[c * stride]);
  for (int c = 0; c < count; c++) {
    scores[c * stride] = exp(scores[c * stride] - largest);
    sum += scores[c * stride];
  }
  for (int c = 0; c < count; c++) scores[c * stride] /= sum;
}
