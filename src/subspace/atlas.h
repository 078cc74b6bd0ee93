/* An attractor is curved, so one basis for all of it would be large and slow to read. The atlas
 * cuts it into regions, each with a small chart. */
#pragma once

#include "subspace/chart.h"

enum { RC_CHARTS = 10 };

typedef struct {
  rc_chart charts[RC_CHARTS];
  /* A state belongs to the nearest centre: the one with the largest centre . probed + lift. */
  _Alignas(64) float centres[RC_CHARTS][RC_PROBES];
  float lifts[RC_CHARTS];
  float *samples;
  int noted;
  bool fitted[RC_CHARTS];
} rc_atlas;

/* The atlas starts as zeros, and is to be released even if this fails. */
rc_status rc_atlas_create(const rc_kernels *kernels, int length, rc_atlas *atlas);
void rc_atlas_release(rc_atlas *atlas);
size_t rc_atlas_bytes(int length);

/* Keeps x as a sample, in place of the oldest. */
void rc_atlas_note(rc_atlas *atlas, const double *x);
/* Fits new regions and charts to the samples, of which there must be some. */
rc_status rc_atlas_learn(rc_atlas *atlas);

/* As rc_chart_split. Returns the chart that V belongs to, or -1 if there is none. */
int rc_atlas_split(const rc_atlas *atlas, const double *x, rc_coordinates *c, double *e);
