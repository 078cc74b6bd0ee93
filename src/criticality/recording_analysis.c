#include "criticality/recording_analysis.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"

enum { USUAL_WINDOW = 150, TRANSPOSED_ASPECT = 20 };

#define SAY(text, ...) rc_append((text), RC_NOTE_BYTES, " ", __VA_ARGS__)

static void note_table(rc_recording_analysis *analysis) {
  const rc_survey *survey = &analysis->survey;
  if ((size_t)survey->columns > survey->rows && !analysis->spec.rows_are_times)
    SAY(analysis->note, "There are more units than times: is the table transposed? Its rows are "
                        "taken to be times.");
  if (survey->clocks)
    SAY(analysis->note,
        "Columns that rise evenly are taken for clocks and left out: column %d (%d in all).",
        survey->first_clock + 1, survey->clocks);
  if (survey->constant)
    SAY(analysis->note,
        "Constant units stand alone among the clusters and are otherwise left "
        "out: column %d (%d in all).",
        survey->first_constant + 1, survey->constant);
  if (survey->units == 1) SAY(analysis->note, "One unit has no shifted control.");
}

static rc_status count_window(rc_row_cursor *cursor, int steps, const rc_cluster_spec *spec,
                              int32_t *total) {
  const rc_survey *survey = &cursor->recording->survey;
  RC_SCOPED(rc_window_release) rc_window *window = NULL;
  RC_AUTO int32_t *labels = NULL;
  RC_AUTO int32_t *histogram = NULL;
  RC_ALLOCATE(labels, survey->units);
  RC_ALLOCATE(histogram, survey->units + 1);
  RC_TRY(rc_window_create(survey->units, steps, rc_group_alone(), &window));
  for (int step = 0; step < steps; step++) {
    rc_row_cursor_next(cursor);
    rc_window_add(window, cursor->standardised); /* so silence does not depend on the units used */
  }
  int32_t silent;
  RC_TRY(rc_window_cluster(window, spec, NULL, labels, &silent));
  RC_TRY(rc_cluster_histogram(survey->units, labels, histogram));
  for (int size = 1; size <= survey->units; size++) total[size] += histogram[size];
  total[1] += survey->constant;
  return RC_OK;
}

static rc_status count_clusters(const rc_recording *recording, rc_view view,
                                const rc_cluster_spec *spec, rc_recorded_clusters *clusters) {
  RC_SCOPED(rc_row_cursor_release) rc_row_cursor cursor = {0};
  RC_TRY(rc_row_cursor_create(recording, view, &cursor));
  RC_ALLOCATE(clusters->pooled[view], clusters->sizes);
  clusters->histograms[view] = (rc_histograms){clusters->blocks, .sizes = clusters->sizes};
  size_t window = 0;
  for (int block = 0; block < clusters->blocks; block++) {
    RC_AUTO int32_t *counts = NULL;
    RC_ALLOCATE(counts, clusters->sizes);
    for (; window * clusters->blocks / clusters->windows == (size_t)block; window++)
      RC_TRY(count_window(&cursor, clusters->window, spec, counts));
    RC_TRY(rc_histograms_add_rows(&clusters->histograms[view], block, 1, counts));
    for (int size = 0; size < clusters->sizes; size++) clusters->pooled[view][size] += counts[size];
  }
  return RC_OK;
}

static rc_status analyse_clusters(const rc_recording *recording, rc_recording_analysis *analysis) {
  const rc_recording_spec *spec = &analysis->spec;
  const rc_survey *survey = &recording->survey;
  rc_recorded_clusters *clusters = &analysis->clusters;
  if (survey->units < 2) {
    SAY(analysis->signatures->notes[RC_MEASURE_CLUSTERS], "Clusters need two units that vary.");
    return RC_OK;
  }
  clusters->window = spec->window ? spec->window : (int)RC_MIN(survey->rows, USUAL_WINDOW);
  clusters->windows = survey->rows / clusters->window;
  clusters->blocks = (int)RC_MIN(clusters->windows, (size_t)analysis->signatures->blocks);
  clusters->sizes = survey->units + survey->constant + 1;
  for (rc_view view = 0; view < RC_VIEWS; view++)
    RC_TRY(count_clusters(recording, view, &spec->clusters, clusters));
  const rc_histograms observed[RC_CONDITIONS] = {clusters->histograms[RC_OBSERVED]};
  RC_TRY(
      rc_analyse_ensemble(observed, spec->fit_range, spec->resamples, spec->seed, &clusters->fit));
  return rc_compare_ensembles(observed, &clusters->histograms[RC_SHIFTED], spec->fit_range,
                              spec->resamples, spec->seed, &clusters->shifted);
}

static rc_status check_request(size_t rows, int columns, const rc_recording_spec *spec) {
  RC_REQUIRE(spec->rows_are_times || (size_t)columns <= TRANSPOSED_ASPECT * rows, RC_BAD_INPUT,
             "the table looks transposed: it has %zu rows of %d columns, and rows should be times; "
             "say which are the times (--times columns, or rows)",
             rows, columns);
  RC_REQUIRE(!spec->window || (spec->window >= 2 && (size_t)spec->window <= rows), RC_BAD_INPUT,
             "the window is %d rows, and must be from 2 to the recording's %zu", spec->window,
             rows);
  RC_REQUIRE(spec->events.bin >= 0 && (size_t)spec->events.bin <= rows, RC_BAD_INPUT,
             "a bin of %d rows does not fit the recording's %zu", spec->events.bin, rows);
  return RC_OK;
}

rc_status rc_analyse_recording(const double *values, size_t rows, int columns,
                               const rc_recording_spec *spec, rc_recording_analysis *analysis) {
  *analysis = (rc_recording_analysis){.spec = *spec};
  RC_TRY(check_request(rows, columns, spec));
  RC_SCOPED(rc_recording_release) rc_recording recording = {0};
  RC_TRY(rc_recording_create(values, rows, columns, spec->events,
                             rc_random_stream(spec->seed, 0, RC_DRAW_SHIFT, 0), &recording));
  RC_REQUIRE(recording.survey.units > 0, RC_BAD_INPUT,
             "there is nothing to analyse: every column is constant%s",
             recording.survey.clocks ? ", or rises evenly like a clock" : "");
  analysis->survey = recording.survey;
  note_table(analysis);

  const int count = (int)RC_MIN(rows / 2, RC_MOST_STRETCHES);
  RC_AUTO rc_segment *segments = NULL;
  RC_ALLOCATE(segments, count);
  RC_ALLOCATE(analysis->signatures, 1);
  RC_TRY(rc_measure_segments(&recording, spec->signatures.measures, count, segments));
  RC_TRY(rc_combine_segments(segments, count, true, &spec->signatures, analysis->signatures));
  if (!rc_measures_have(spec->signatures.measures, RC_MEASURE_CLUSTERS)) return RC_OK;
  return analyse_clusters(&recording, analysis);
}

void rc_recording_analysis_release(rc_recording_analysis *analysis) {
  for (rc_view view = 0; view < RC_VIEWS; view++) {
    rc_histograms_release(&analysis->clusters.histograms[view]);
    free(analysis->clusters.pooled[view]);
  }
  free(analysis->signatures);
  *analysis = (rc_recording_analysis){0};
}
