/* From segments to the signatures of criticality, their intervals, their controls and a verdict;
 * see docs/criticality.md. The result is plain data without pointers. */
#pragma once

#include "criticality/segment.h"
#include "fit/fit.h"

typedef struct {
  unsigned measures;
  rc_fit_range size_range, duration_range; /* of avalanches; the control's are automatic */
  int longest_lag;                         /* in bins; 0 to choose it */
} rc_signature_spec;

/* Only points that were seen. `fitted` is NaN outside the fit. */
typedef struct {
  int count;
  struct rc_curve_row {
    double x, y, low, high, fitted;
  } rows[RC_CURVE_POINTS];
} rc_signature_curve;

typedef struct {
  rc_estimate figures[RC_SIGNATURES]; /* the value is NaN where one does not apply */
  rc_signature_curve curves[RC_CURVES];
  rc_activity_sums activity;
  rc_avalanche_choice avalanches;
  rc_branching_choice branching;
  rc_grain_choice grains;
} rc_findings;

typedef enum {
  RC_CRITICALITY_UNDECIDED,
  RC_CRITICALITY_NOT_SHOWN,
  RC_CRITICALITY_OTHER_SCALING,
  RC_CRITICALITY_CONSISTENT,
  RC_CRITICALITY_CONCLUSIONS
} rc_criticality_conclusion;

enum { RC_NOTE_BYTES = 640 };

typedef struct {
  unsigned measures;
  int blocks; /* that were resampled; with one there are no intervals */
  rc_findings of[RC_VIEWS];
  rc_estimate differences[RC_SIGNATURES]; /* observed minus shifted */
  rc_criticality_conclusion conclusion;
  char verdict[RC_NOTE_BYTES];
  char notes[RC_MEASURES][RC_NOTE_BYTES]; /* why a figure is missing, or to be read with care */
  char interval_note[RC_NOTE_BYTES];
} rc_signatures;

/* Segments are independent, as replicas are, unless `consecutive`: then neighbours are joined into
 * blocks that outlast the activity's memory. Too little data is no error, but a note. */
rc_status rc_combine_segments(const rc_segment *segments, int count, bool consecutive,
                              const rc_signature_spec *spec, rc_signatures *signatures);

/* Fills in the notes, the conclusion and the verdict from the rest. */
void rc_judge_signatures(rc_signatures *signatures);

/* The names in JSON and in files. A NULL group is the top. */
extern const char *const rc_measure_names[RC_MEASURES + 1];
extern const char *const rc_criticality_conclusion_names[RC_CRITICALITY_CONCLUSIONS];
extern const struct rc_signature_field {
  rc_measure measure;
  const char *group, *name, *label;
} rc_signature_fields[RC_SIGNATURES];
extern const struct rc_curve_field { const char *name, *description; } rc_curve_fields[RC_CURVES];
