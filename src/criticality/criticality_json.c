#include "criticality/criticality_json.h"

#include "fit/analysis_json.h"

json_t *rc_estimate_json(rc_estimate figure) {
  if (isnan(figure.value)) return json_null();
  return json_pack("{sososo}", "value", rc_real_json(figure.value), "ci_low",
                   rc_real_json(figure.low), "ci_high", rc_real_json(figure.high));
}

/* A group without any figure is null. */
static json_t *figures_json(const rc_estimate *figures) {
  json_t *json = json_object();
  for (int i = 0; i < RC_SIGNATURES; i++) {
    const char *group = rc_signature_fields[i].group;
    if (group && !json_object_get(json, group)) {
      bool any = false;
      for (int j = 0; j < RC_SIGNATURES; j++)
        any |= rc_signature_fields[j].measure == rc_signature_fields[i].measure &&
               !isnan(figures[j].value);
      json_object_set_new(json, group, any ? json_object() : json_null());
    }
    json_t *parent = group ? json_object_get(json, group) : json;
    if (json_is_object(parent))
      json_object_set_new(parent, rc_signature_fields[i].name, rc_estimate_json(figures[i]));
  }
  return json;
}

static json_t *range_json(const rc_law_range *range) {
  return json_pack("{sIsIsIsosb}", "low", (json_int_t)range->low, "high", (json_int_t)range->high,
                   "count", (json_int_t)range->count, "ks_distance",
                   rc_real_json(range->ks_distance), "power_law", range->holds);
}

static json_t *findings_json(const rc_findings *findings) {
  json_t *json = figures_json(findings->figures), *avalanches = json_object_get(json, "avalanches");
  if (json_is_object(avalanches))
    json_object_update_new(
        avalanches, json_pack("{sIsoso}", "count", (json_int_t)findings->avalanches.count,
                              "size_range", range_json(&findings->avalanches.sizes),
                              "duration_range", range_json(&findings->avalanches.durations)));
  const int lag = findings->branching.longest_lag;
  json_object_set_new(json, "longest_lag", lag ? json_integer(lag) : json_null());
  json_object_set_new(json, "has_memory",
                      lag ? json_boolean(findings->branching.has_memory) : json_null());
  return json;
}

static void add_note(json_t *notes, const char *name, const char *text) {
  if (*text) json_object_set_new(notes, name, json_string(text));
}

json_t *rc_signatures_json(const rc_signatures *signatures) {
  json_t *json = findings_json(&signatures->of[RC_OBSERVED]), *notes = json_object();
  for (rc_measure measure = 0; measure < RC_MEASURES; measure++)
    add_note(notes, rc_measure_names[measure], signatures->notes[measure]);
  add_note(notes, "intervals", signatures->interval_note);
  const bool controlled = signatures->of[RC_SHIFTED].activity.bins > 0;
  json_object_update_new(
      json,
      json_pack("{sososissssso}", "shifted",
                controlled ? findings_json(&signatures->of[RC_SHIFTED]) : json_null(), "difference",
                controlled ? figures_json(signatures->differences) : json_null(), "blocks",
                signatures->blocks, "conclusion",
                rc_criticality_conclusion_names[signatures->conclusion], "verdict",
                signatures->verdict, "notes", notes));
  return json;
}

static json_t *histogram_json(const rc_recorded_clusters *clusters, rc_view view) {
  return rc_values_json(clusters->pooled[view], clusters->sizes, true);
}

static json_t *clusters_json(const rc_recording_analysis *analysis) {
  const rc_recorded_clusters *clusters = &analysis->clusters;
  if (!clusters->windows) return json_null();
  json_t *shifted = rc_comparison_json(&clusters->shifted);
  json_object_set_new(shifted, "histogram", histogram_json(clusters, RC_SHIFTED));
  return json_pack("{sososisIsfssso}", "histogram", histogram_json(clusters, RC_OBSERVED), "fit",
                   clusters->fit.conclusion == RC_NO_FIT ? json_null()
                                                         : rc_analysis_json(&clusters->fit),
                   "window", clusters->window, "windows", (json_int_t)clusters->windows,
                   "threshold", analysis->spec.clusters.threshold, "rule",
                   rc_cluster_rule_names[analysis->spec.clusters.rule], "shifted", shifted);
}

json_t *rc_recording_json(const rc_recording_analysis *analysis) {
  const rc_survey *survey = &analysis->survey;
  const bool crossings = survey->events.kind == RC_EVENTS_CROSSINGS;
  json_t *json = json_pack(
      "{s{sIsisisssososisI}so}", "recording", "rows", (json_int_t)survey->rows, "columns",
      survey->columns, "units", survey->units, "events", rc_event_kind_names[survey->events.kind],
      "event_threshold", crossings ? json_real(survey->events.threshold) : json_null(),
      "event_count", rc_real_json(survey->event_count), "bin", survey->events.bin, "seed",
      (json_int_t)analysis->spec.seed, "clusters", clusters_json(analysis));
  json_object_update_new(json, rc_signatures_json(analysis->signatures));
  add_note(json_object_get(json, "notes"), "recording", analysis->note);
  return json;
}
