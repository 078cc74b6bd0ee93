/* What a network is to learn, or is tested on: inputs, and the output wanted after each. The
 * functions that take a network are collective over its group. */
#pragma once

#include "base/random.h"
#include "reservoir/loop.h"
#include "reservoir/ridge.h"

typedef struct {
  const double *inputs, *wanted; /* in the reservoir's units; row t of both belongs to step t */
  const int *ages;               /* as in rc_pieces. The state starts from 0 after a gap */
  int washout;
  rc_span steps;
} rc_lesson;

/* Adds Gaussian noise of this standard deviation. */
void rc_add_noise(double noise, rc_random random, size_t count, double *values);

/* Drives the network, and adds each step that counts to `ridge`. That and `observer`, which sees
 * every step by its row, may be NULL. */
rc_status rc_lesson_teach(rc_network *network, const rc_lesson *lesson, double *state,
                          rc_ridge *ridge, const rc_observer *observer);

/* The error of rc_forecast_error over the steps that count, from a copy of `state`. A forecast
 * of the next row is judged from that state on. `outputs` may be NULL, and gets NAN for the other
 * steps. */
rc_status rc_lesson_test(rc_network *network, const rc_lesson *lesson, const double *state,
                         const rc_poll *poll, double *outputs, double *error);
