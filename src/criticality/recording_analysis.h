/* Everything that applies to a recording in memory: the entry point of `rc_ensemble analyse`. */
#pragma once

#include "criticality/clusters.h"
#include "criticality/recording_spec.h"
#include "fit/analysis.h"

/* The clusters of consecutive windows, pooled in blocks that take the place of replicas. */
typedef struct {
  int window, blocks, sizes; /* all 0 if there are no clusters */
  size_t windows;
  rc_histograms histograms[RC_VIEWS];
  double *pooled[RC_VIEWS]; /* the clusters of each size */
  rc_analysis fit;
  rc_comparison shifted;
} rc_recorded_clusters;

typedef struct {
  rc_recording_spec spec;
  rc_survey survey;
  char note[RC_NOTE_BYTES]; /* about the table itself */
  rc_recorded_clusters clusters;
  rc_signatures *signatures;
} rc_recording_analysis;

/* `values` is rows x columns, with a row for each time. Release the analysis after a failure too.
 */
rc_status rc_analyse_recording(const double *values, size_t rows, int columns,
                               const rc_recording_spec *spec, rc_recording_analysis *analysis);
void rc_recording_analysis_release(rc_recording_analysis *analysis);
