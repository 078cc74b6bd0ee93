/* What is kept of a stretch of a recording, or of a whole replica: arrays of doubles of fixed
 * lengths, which add up over segments. */
#pragma once

#include "criticality/avalanches.h"
#include "criticality/branching.h"
#include "criticality/coarse_graining.h"

typedef enum {
  RC_MEASURE_CLUSTERS,
  RC_MEASURE_AVALANCHES,
  RC_MEASURE_BRANCHING,
  RC_MEASURE_COARSE_GRAINING,
  RC_MEASURE_PARTICIPATION,
  RC_MEASURES
} rc_measure;

/* A set of measures has the bit 1 << measure for each. */
enum { RC_ALL_MEASURES = (1 << RC_MEASURES) - 1 };

static inline bool rc_measures_have(unsigned measures, rc_measure measure) {
  return measures >> measure & 1;
}

typedef struct {
  double bins, empty_bins, events;
} rc_activity_sums;

typedef struct {
  rc_activity_sums activity;
  rc_avalanche_sums avalanches;
  rc_lag_sums lags;
  rc_grain_sums grains;
  rc_participation_sums participation;
} rc_segment_sums;

typedef struct {
  rc_segment_sums of[RC_VIEWS];
} rc_segment;

/* `total` gains `factor` times `part`. */
void rc_segment_add(rc_segment *total, double factor, const rc_segment *part);

/* Cuts the recording into `count` segments, at most RC_MOST_STRETCHES; a replica is one. Their sum
 * does not depend on the cuts: what straddles one goes to the later segment. The sums of a measure
 * that does not apply stay 0, and so do all of the control if there is one unit. */
rc_status rc_measure_segments(const rc_recording *recording, unsigned measures, int count,
                              rc_segment *segments);
/* The most memory that it takes for one segment of so many units. */
size_t rc_segment_work_bytes(unsigned measures, int units);
