/* The branching ratio by multistep regression (Wilting and Priesemann 2018). */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "criticality/reading.h"

/* The first RC_LAG_SPAN lags are taken singly. Each further tier averages the activity over twice
 * as many bins, and doubles the longest lag. So the cost does not depend on the lags fitted. */
enum { RC_LAG_SPAN = 32, RC_LAG_TIERS = 11, RC_LAGS = (RC_LAG_TIERS + 1) * RC_LAG_SPAN / 2 };

typedef struct {
  double products[RC_LAGS], pairs[RC_LAGS];
} rc_lag_sums;

enum { RC_LAG_BATCH = 1024 };

/* Starts zeroed. */
typedef struct {
  struct rc_lag_tier {
    double values[RC_LAG_SPAN + RC_LAG_BATCH]; /* the latest that were used, then those waiting */
    int waiting;
    size_t used;
  } tiers[RC_LAG_TIERS];
} rc_correlator;

/* Takes the next bin's activity, less the recording's mean. The sums are whole after a flush. */
void rc_correlator_add(rc_correlator *correlator, double deviation, rc_lag_sums *sums);
void rc_correlator_flush(rc_correlator *correlator, rc_lag_sums *sums);

enum { RC_FEWEST_BINS = 100, RC_FEWEST_EVENTS = 100 };

/* What is settled once, on all the data, and then kept in every resample. */
typedef struct {
  int lags; /* entries of the sums that are fitted; 0 if the data are too few */
  int longest_lag;
  bool has_memory;  /* otherwise b m^k is not determined, and the slope at lag 1 stands for m */
  double explained; /* the share of the slopes' squares that the fit accounts for */
  double timescale; /* in bins; infinite if the slopes do not fall */
} rc_branching_choice;

/* A `longest_lag` of 0 is chosen from the slopes. */
rc_branching_choice rc_branching_choose(const rc_lag_sums *sums, double events, int longest_lag);
void rc_branching_read(const rc_lag_sums *sums, const rc_branching_choice *choice,
                       rc_reading *reading);
