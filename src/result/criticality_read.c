/* The inverse of rc_signatures_write, which leaves out what is null. */
#include <string.h>

#include "result/criticality_file.h"

typedef struct {
  hid_t task;
  const char *view; /* "", or a group with its slash */
} place;

static rc_status read_number(place at, const char *group, const char *name, double *value) {
  char path[128];
  snprintf(path, sizeof path, "%s%s", at.view, group);
  if (*path && !rc_h5_exists(at.task, path)) return RC_OK;
  RC_H5 hid_t object = 0;
  RC_TRY(rc_h5_open_object(at.task, *path ? path : ".", &object));
  return rc_h5_has(object, name) ? rc_h5_get_real(object, name, value) : RC_OK;
}

/* 0 if it is absent. */
static rc_status read_count(place at, const char *group, const char *name, int *count) {
  double value = 0;
  RC_TRY(read_number(at, group, name, &value));
  RC_REQUIRE(value >= 0 && value <= INT32_MAX, RC_BAD_INPUT, "the attribute '%s' is damaged", name);
  *count = (int)value;
  return RC_OK;
}

static rc_status read_figures(place at, rc_estimate *figures) {
  for (int i = 0; i < RC_SIGNATURES; i++) {
    const struct rc_signature_field *field = &rc_signature_fields[i];
    char path[96];
    snprintf(path, sizeof path, "%s%s%s", field->group ?: "", field->group ? "/" : "", field->name);
    figures[i] = (rc_estimate){NAN, NAN, NAN, NAN};
    RC_TRY(read_number(at, path, "value", &figures[i].value));
    RC_TRY(read_number(at, path, "ci_low", &figures[i].low));
    RC_TRY(read_number(at, path, "ci_high", &figures[i].high));
  }
  return RC_OK;
}

static rc_status read_range(place at, const char *group, rc_law_range *range) {
  int holds;
  range->ks_distance = NAN;
  RC_TRY(read_number(at, group, "low", &range->low));
  RC_TRY(read_number(at, group, "high", &range->high));
  RC_TRY(read_number(at, group, "count", &range->count));
  RC_TRY(read_number(at, group, "ks_distance", &range->ks_distance));
  RC_TRY(read_count(at, group, "power_law", &holds));
  range->holds = holds;
  return RC_OK;
}

static rc_status read_findings(place at, rc_findings *findings) {
  int has_memory;
  RC_TRY(read_figures(at, findings->figures));
  RC_TRY(read_number(at, "avalanches", "count", &findings->avalanches.count));
  RC_TRY(read_range(at, "avalanches/size_range", &findings->avalanches.sizes));
  RC_TRY(read_range(at, "avalanches/duration_range", &findings->avalanches.durations));
  RC_TRY(read_count(at, "", "longest_lag", &findings->branching.longest_lag));
  RC_TRY(read_count(at, "", "has_memory", &has_memory));
  findings->branching.has_memory = has_memory;
  return RC_OK;
}

static rc_status read_note(hid_t object, const char *name, char note[RC_NOTE_BYTES]) {
  return rc_h5_has(object, name) ? rc_h5_copy_text(object, name, note, RC_NOTE_BYTES) : RC_OK;
}

static rc_status read_words(hid_t task, rc_signatures *signatures) {
  RC_H5 hid_t notes = 0;
  RC_TRY(rc_h5_open_object(task, "notes", &notes));
  for (rc_measure measure = 0; measure < RC_MEASURES; measure++)
    RC_TRY(read_note(notes, rc_measure_names[measure], signatures->notes[measure]));
  RC_TRY(read_note(notes, "intervals", signatures->interval_note));
  RC_TRY(read_note(task, "verdict", signatures->verdict));
  char conclusion[RC_NOTE_BYTES] = "";
  RC_TRY(read_note(task, "conclusion", conclusion));
  for (; signatures->conclusion < RC_CRITICALITY_CONCLUSIONS; signatures->conclusion++)
    if (!strcmp(conclusion, rc_criticality_conclusion_names[signatures->conclusion])) return RC_OK;
  return RC_FAIL(RC_BAD_INPUT, "the attribute 'conclusion' is damaged");
}

rc_status rc_signatures_read(hid_t task, unsigned measures, rc_signatures *signatures) {
  memset(signatures, 0, sizeof *signatures);
  signatures->measures = measures;
  RC_TRY(read_count((place){task, ""}, "", "blocks", &signatures->blocks));
  RC_TRY(read_findings((place){task, ""}, &signatures->of[RC_OBSERVED]));
  RC_TRY(read_findings((place){task, "shifted/"}, &signatures->of[RC_SHIFTED]));
  RC_TRY(read_figures((place){task, "difference/"}, signatures->differences));
  /* Of the activity, only whether there is a control is shown. */
  signatures->of[RC_SHIFTED].activity.bins = rc_h5_exists(task, "shifted");
  rc_shape levels = {0};
  if (rc_h5_exists(task, "curves/variance")) RC_TRY(rc_h5_shape(task, "curves/variance", &levels));
  signatures->of[RC_OBSERVED].grains.levels = (int)RC_MIN(levels.extent[0], RC_GRAIN_LEVELS);
  return read_words(task, signatures);
}
