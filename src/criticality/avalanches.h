/* Avalanches: runs of bins that are not empty (Beggs and Plenz 2003). */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "criticality/reading.h"
#include "fit/fit_range.h"

/* Sizes and durations are counted in logarithmic classes, so the sums have a fixed length. With the
 * sum of the logarithms in each, the likelihood on a range of whole classes is still exact. */
enum { RC_CLASSES_A_DECADE = 20, RC_CLASSES = 240 };
/* Mean shapes are kept in wider classes of duration, at so many points in time. */
enum { RC_SHAPE_WIDTH = 4, RC_SHAPES = 20, RC_SHAPE_POINTS = 16, RC_LONGEST_SHAPE = 9999 };

typedef struct {
  double count[RC_CLASSES], log_sum[RC_CLASSES];
} rc_class_sums;

/* Changes from one bin to the next within avalanches, by the octave of the first bin's events. */
enum { RC_OCTAVES = 32 };
typedef struct {
  double count, events, steps, squares;
} rc_step_sums;

typedef struct {
  rc_class_sums sizes, durations;
  double size_by_duration[RC_CLASSES];
  double shapes[RC_SHAPES][RC_SHAPE_POINTS];
  rc_step_sums steps[RC_OCTAVES];
} rc_avalanche_sums;

/* The least whole number of a class. Some of the first classes hold none. */
double rc_class_start(int index);

/* Starts zeroed. A run that touches either end of the recording is not counted. */
typedef struct {
  bool after_silence;
  size_t duration;
  double size, latest, profile[RC_LONGEST_SHAPE];
} rc_avalanche_finder;

/* Takes the next bin. An avalanche goes to the sums that are given as it ends. */
void rc_avalanche_finder_add(rc_avalanche_finder *finder, double events, rc_avalanche_sums *sums);

typedef struct {
  int first, end;   /* classes */
  double low, high; /* the same, as whole numbers */
  double count, ks_distance;
  bool holds; /* a decade or more, on which the distance is within chance */
} rc_law_range;

enum { RC_FEWEST_AVALANCHES = 100 };

/* What is settled once, on all the data, and then kept in every resample. */
typedef struct {
  double count;
  rc_law_range sizes, durations;
  bool collapses[RC_SHAPES], has_steps[RC_OCTAVES];
} rc_avalanche_choice;

/* A range that is given is narrowed to whole classes. */
rc_avalanche_choice rc_avalanches_choose(const rc_avalanche_sums *sums, rc_fit_range sizes,
                                         rc_fit_range durations);
void rc_avalanches_read(const rc_avalanche_sums *sums, const rc_avalanche_choice *choice,
                        rc_reading *reading);
