/* The nonlinearities and their slopes. */
#include <math.h>
#include <sleef.h>
#include <string.h>

#include "dde/network.h"

const char *const rc_dde_activation_names[] = {"identity", "tanh",         "sin", "relu",
                                               "sigmoid",  "half_pi_tanh", NULL};

/* The one width that SLEEF offers under the same names on every processor. */
typedef double pair __attribute__((vector_size(2 * sizeof(double))));

static inline pair activate_pair(rc_dde_activation activation, pair s, pair *slope) {
  switch (activation) {
  case RC_DDE_SIN:
    if (!slope) return Sleef_sind2_u35(s);
    const __typeof__(Sleef_sincosd2_u35(s)) both = Sleef_sincosd2_u35(s);
    *slope = both.y;
    return both.x;
  case RC_DDE_RELU:
    if (slope) *slope = (pair){s[0] > 0, s[1] > 0};
    return (pair){s[0] < 0 ? 0 : s[0], s[1] < 0 ? 0 : s[1]};
  case RC_DDE_IDENTITY:
    if (slope) *slope = (pair){1, 1};
    return s;
  default: {
    /* The rest are offset + gain tanh(steepness s). */
    const bool sigmoid = activation == RC_DDE_SIGMOID;
    const double steepness = sigmoid ? 0.5 : 1, offset = sigmoid ? 0.5 : 0;
    const double gain = activation == RC_DDE_HALF_PI_TANH ? M_PI_2 : steepness;
    const pair t = Sleef_tanhd2_u35(steepness * s);
    if (slope) *slope = gain * steepness * (1 - t * t);
    return offset + gain * t;
  }
  }
}

static inline void activate_some(rc_dde_activation activation, size_t count, double *values,
                                 double *slopes) {
  pair s = {0}, slope;
  memcpy(&s, values, count * sizeof(double));
  s = activate_pair(activation, s, slopes ? &slope : NULL);
  memcpy(values, &s, count * sizeof(double));
  if (slopes) memcpy(slopes, &slope, count * sizeof(double));
}

void rc_dde_activate(rc_dde_activation activation, size_t count, double *values, double *slopes) {
  size_t i = 0;
  for (; i + 2 <= count; i += 2)
    activate_some(activation, 2, values + i, slopes ? slopes + i : NULL);
  if (i < count) activate_some(activation, 1, values + i, slopes ? slopes + i : NULL);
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
