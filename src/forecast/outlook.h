/* From a series to its continuation, with no settings: the entry to this folder. */
#pragma once

#include "forecast/baselines.h"
#include "reservoir/forecast.h"

enum { RC_FEWEST_KNOWN_ROWS = 15 };

typedef struct {
  const double *values; /* rows x dimension, finite */
  int rows, dimension;
  int test_rows; /* the last ones, at least 1; rc_outlook_test_rows is the usual number */
  int steps;     /* after the last row; may be 0 */
  double share;  /* of the truth that the band should hold */
} rc_outlook_spec;

typedef struct {
  /* (test_rows + steps) x dimension. Each test row is predicted one step ahead, by reservoirs that
   * were chosen and trained on earlier rows. The steps come from reservoirs trained on these too.
   */
  rc_band band;
  int rows_learned, rows_learned_for_test; /* the latest before the steps, and the test rows */
  double error;                            /* on the test rows, as rc_forecast_error gives it */
  double coverage;                         /* the share of their values within the band */
  rc_baselines baselines;
} rc_outlook;

int rc_outlook_test_rows(int rows);

/* The same series always gives the same outlook. */
rc_status rc_outlook_create(const rc_outlook_spec *spec, rc_outlook *outlook);
void rc_outlook_release(rc_outlook *outlook);
