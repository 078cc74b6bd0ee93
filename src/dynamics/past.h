/* The recent past of a bundle's orbits, for their delayed terms: one record for each step. */
#pragma once

#include "base/status.h"

typedef struct {
  int records, width; /* in the ring, and values in each */
  int newest;
  double *values;
} rc_past;

/* Reaches `steps` into the past. */
rc_status rc_past_create(double steps, int width, rc_past *history);
void rc_past_release(rc_past *history);

double *rc_past_record(const rc_past *history, int steps_ago);
void rc_past_add(rc_past *history, const double *record);

/* Values `first` to `first + count` of a record between the steps, by a cubic through four. */
void rc_past_recall(const rc_past *history, double steps_ago, int first, int count, double *values);
