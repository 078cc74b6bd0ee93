#include "cli/ensemble/signatures_print.h"

#include "base/memory.h"
#include "cli/ensemble/analysis_print.h"

static void print_figure(FILE *stream, rc_estimate figure, bool last) {
  const double size = fmax(fabs(figure.value), fabs(figure.high - figure.low));
  const int decimals = size >= 100 ? 1 : size >= 10 ? 2 : figure.high - figure.low < 0.004 ? 4 : 3;
  char text[96] = "-";
  if (isfinite(figure.low))
    snprintf(text, sizeof text, "%.*f [%.*f, %.*f]", decimals, figure.value, decimals, figure.low,
             decimals, figure.high);
  else if (isfinite(figure.value))
    snprintf(text, sizeof text, "%.*f", decimals, figure.value);
  fprintf(stream, last ? " %s\n" : " %-26s", text);
}

static void print_heading(FILE *stream, rc_measure measure, const rc_findings *found) {
  const rc_avalanche_choice *avalanches = &found->avalanches;
  if (measure == RC_MEASURE_AVALANCHES) {
    fprintf(stream, "Avalanches: %.0f, fitted on sizes [%.0f, %.0f] and durations [%.0f, %.0f]",
            avalanches->count, avalanches->sizes.low, avalanches->sizes.high,
            avalanches->durations.low, avalanches->durations.high);
  } else if (measure == RC_MEASURE_BRANCHING) {
    fprintf(stream, "Multistep regression");
    if (found->branching.has_memory)
      fprintf(stream, ", on lags of 1 to %d bins", found->branching.longest_lag);
  } else if (measure == RC_MEASURE_COARSE_GRAINING) {
    fprintf(stream, "Coarse-graining, up to %d units", 1 << RC_MAX(found->grains.levels - 1, 0));
  } else {
    fprintf(stream, "Covariance");
  }
  fprintf(stream, "\n");
}

void rc_signatures_print(FILE *stream, const rc_signatures *signatures) {
  const rc_findings *observed = &signatures->of[RC_OBSERVED],
                    *shifted = &signatures->of[RC_SHIFTED];
  const bool controlled = shifted->activity.bins > 0;
  fprintf(stream, "%-21s %s\n", "",
          controlled ? "observed [95% interval]    shifted control            difference"
                     : "observed [95% interval]");
  for (rc_measure measure = RC_MEASURE_AVALANCHES; measure < RC_MEASURES; measure++) {
    if (!rc_measures_have(signatures->measures, measure)) continue;
    const char *indent = "";
    for (int i = 0; i < RC_SIGNATURES; i++) {
      if (rc_signature_fields[i].measure != measure || isnan(observed->figures[i].value)) continue;
      if (!*indent) print_heading(stream, measure, observed);
      indent = "  ";
      fprintf(stream, "  %-19s", rc_signature_fields[i].label);
      print_figure(stream, observed->figures[i], !controlled);
      if (!controlled) continue;
      print_figure(stream, shifted->figures[i], false);
      print_figure(stream, signatures->differences[i], true);
    }
    rc_print_wrapped(stream, signatures->notes[measure], indent);
  }
  fprintf(stream, "\n");
  rc_print_wrapped(stream, signatures->interval_note, "");
  rc_print_wrapped(stream, signatures->verdict, "");
}

static void print_clusters(FILE *stream, const rc_recording_analysis *analysis) {
  const rc_recorded_clusters *clusters = &analysis->clusters;
  if (!clusters->windows) {
    fprintf(stream, "%s\n\n", analysis->signatures->notes[RC_MEASURE_CLUSTERS]);
    return;
  }
  fprintf(stream, "Clusters above a correlation of %g, in %zu window%s of %d rows",
          analysis->spec.clusters.threshold, clusters->windows, clusters->windows > 1 ? "s" : "",
          clusters->window);
  fprintf(stream, clusters->blocks > 1 ? "; blocks of windows serve as replicas\n" : "\n");
  rc_analysis_print(stream, &clusters->fit, "  ");
  if (clusters->fit.conclusion != RC_NO_FIT) {
    fprintf(stream, "  The shifted control, against that p(s):\n");
    rc_comparison_print(stream, &clusters->shifted, "  ");
    fprintf(stream, "  Any signal of few dimensions gives broad clusters, so the verdict below "
                    "does not rest on them.\n");
  }
  fprintf(stream, "\n");
}

void rc_recording_print(FILE *stream, const char *name, const rc_recording_analysis *analysis) {
  const rc_survey *survey = &analysis->survey;
  fprintf(stream, "%s: %zu times of %d unit%s\n%.0f events, ", name, survey->rows, survey->units,
          survey->units > 1 ? "s" : "", survey->event_count);
  if (survey->events.kind == RC_EVENTS_COUNTS)
    fprintf(stream, "as the table counts them");
  else
    fprintf(stream, "where a unit rises through %g standard deviations", survey->events.threshold);
  fprintf(stream, ", in bins of %d row%s\n", survey->events.bin, survey->events.bin > 1 ? "s" : "");
  rc_print_wrapped(stream, analysis->note, "");
  fprintf(stream, "\n");
  if (rc_measures_have(analysis->signatures->measures, RC_MEASURE_CLUSTERS))
    print_clusters(stream, analysis);
  rc_signatures_print(stream, analysis->signatures);
}
