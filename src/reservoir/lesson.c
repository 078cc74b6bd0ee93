#include "reservoir/lesson.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/pieces.h"
#include "kernels/kernel.h"
#include "reservoir/forecast.h"

void rc_add_noise(double noise, rc_random random, size_t count, double *values) {
  for (size_t i = 0; noise > 0 && i < count; i++) values[i] += noise * rc_random_gaussian(&random);
}

static bool counts(const rc_network *network, const rc_lesson *lesson, int row) {
  return rc_step_counts(lesson->ages, row, lesson->washout, !network->infers);
}

typedef struct {
  const rc_network *network;
  const rc_lesson *lesson;
  const rc_observer *observer;
  rc_ridge *ridge;
  double *features;
  int first;
} teaching;

static rc_status teach_step(void *context, int step, const double *state) {
  const teaching *self = context;
  const int row = self->first + step;
  if (self->observer && self->observer->see)
    RC_TRY(self->observer->see(self->observer->context, row, state));
  if (!self->ridge || !counts(self->network, self->lesson, row)) return RC_OK;
  rc_kernel_features(self->network->nodes, state, self->features);
  return rc_ridge_add(self->ridge, self->features,
                      self->lesson->wanted + (size_t)row * self->network->outputs);
}

rc_status rc_lesson_teach(rc_network *network, const rc_lesson *lesson, double *state,
                          rc_ridge *ridge, const rc_observer *observer) {
  RC_AUTO double *features = NULL;
  RC_ALLOCATE(features, network->nodes);
  teaching self = {network, lesson, observer, ridge, features, lesson->steps.first};
  for (int end = self.first + lesson->steps.count, next; self.first < end; self.first = next) {
    for (next = self.first + 1; next < end && rc_age(lesson->ages, next) > 0;) next++;
    if (self.first > 0 && rc_age(lesson->ages, self.first) == 0)
      memset(state, 0, network->nodes * sizeof *state);
    RC_TRY(rc_drive(network, lesson->inputs + (size_t)self.first * network->inputs,
                    next - self.first, state,
                    &(rc_observer){teach_step, &self, observer ? observer->poll : NULL}));
  }
  return RC_OK;
}

typedef struct {
  const rc_network *network;
  const rc_lesson *lesson;
  double *given, *wanted, *outputs;
  size_t count;
} answers;

static rc_status answer(void *context, int row, const double *state) {
  answers *self = context;
  const size_t width = self->network->outputs, bytes = width * sizeof(double);
  if (!counts(self->network, self->lesson, row)) return RC_OK;
  double *given = self->given + self->count * width;
  rc_network_output(self->network, state, given);
  memcpy(self->wanted + self->count++ * width, self->lesson->wanted + row * width, bytes);
  if (self->outputs)
    memcpy(self->outputs + (row - self->lesson->steps.first) * width, given, bytes);
  return RC_OK;
}

rc_status rc_lesson_test(rc_network *network, const rc_lesson *lesson, const double *state,
                         const rc_poll *poll, double *outputs, double *error) {
  const size_t size = (size_t)lesson->steps.count * network->outputs;
  RC_AUTO double *current = NULL, *given = NULL, *wanted = NULL;
  RC_ALLOCATE(current, network->nodes);
  RC_ALLOCATE(given, size + network->outputs);
  RC_ALLOCATE(wanted, size + network->outputs);
  memcpy(current, state, network->nodes * sizeof *state);
  for (size_t i = 0; outputs && i < size; i++) outputs[i] = NAN;
  answers self = {network, lesson, given, wanted, NULL, 0};
  if (!network->infers) RC_TRY(answer(&self, lesson->steps.first - 1, current));
  self.outputs = outputs;
  RC_TRY(rc_lesson_teach(network, lesson, current, NULL, &(rc_observer){answer, &self, poll}));
  *error =
      rc_forecast_error(&(rc_forecast_plan){.observed = wanted, .observed_rows = (int)self.count},
                        network->outputs, given);
  return RC_OK;
}
