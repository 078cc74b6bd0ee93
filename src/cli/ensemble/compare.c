/* rc_ensemble compare: how far the p(s) of other results lie from a first one's, task by task. */
#include "cli/ensemble/analysis_print.h"
#include "cli/ensemble/commands.h"
#include "cli/ensemble/fit.h"

typedef struct {
  const char *task, *path;
  rc_comparison comparison;
} pairing;

typedef struct {
  int count;
  pairing *of;
} pairings;

/* Only a sweep heeds --point. */
static rc_status load_replicas(const rc_arguments *arguments, const rc_result *result,
                               const char *name, rc_stored_histograms *task) {
  int point = -1;
  RC_TRY(rc_argument_integer(arguments, "point", 0, INT32_MAX, &point));
  RC_TRY(rc_result_load_histograms(result, rc_study_axis_count(result->study) ? point : -1, name,
                                   task));
  RC_REQUIRE(task->histograms->replicas > 0, RC_BAD_INPUT, "%s has no replicas to compare",
             result->path);
  return RC_OK;
}

static rc_status compare_task(const rc_arguments *arguments, const rc_result *first,
                              const rc_result *second, pairing *pair) {
  RC_SCOPED(rc_stored_histograms_release) rc_stored_histograms one = {0}, other = {0};
  RC_TRY(load_replicas(arguments, first, pair->task, &one));
  RC_TRY(load_replicas(arguments, second, pair->task, &other));
  RC_TRY(rc_read_fit_options(arguments, &one.request));
  return rc_compare_ensembles(one.histograms, other.histograms, one.request.range,
                              one.request.resamples, one.request.seed, &pair->comparison);
}

static rc_status compare_file(const rc_arguments *arguments, const rc_result *first,
                              const char *path, pairings *found) {
  RC_SCOPED(rc_result_release) rc_result second = {0};
  RC_TRY(rc_result_open_for_fits(path, &second));
  rc_settings ours, theirs;
  rc_study_point(first->study, 0, &ours);
  rc_study_point(second.study, 0, &theirs);
  const int before = found->count;
  for (int task = 0; task < ours.task_count; task++) {
    const char *name = ours.tasks[task].name;
    if (rc_settings_find_task(&theirs, name) < 0) continue;
    pairing *pair = &found->of[found->count++];
    *pair = (pairing){.task = name, .path = path};
    RC_TRY(compare_task(arguments, first, &second, pair));
  }
  RC_REQUIRE(found->count > before, RC_BAD_INPUT, "%s and %s have no task of the same name",
             first->path, path);
  return RC_OK;
}

static json_t *pairing_json(const char *first, const pairing *pair) {
  json_t *json = json_object();
  json_object_set_new(json, "task", json_string(pair->task));
  json_object_set_new(json, "first", json_string(first));
  json_object_set_new(json, "second", json_string(pair->path));
  json_object_update_new(json, rc_comparison_json(&pair->comparison));
  return json;
}

static rc_status report(const rc_arguments *arguments, const pairings *found) {
  const char *first = arguments->operands[0];
  const pairing *end = found->of + found->count;
  if (rc_argument(arguments, "json")) {
    json_t *list = json_array();
    for (const pairing *pair = found->of; pair < end; pair++)
      json_array_append_new(list, pairing_json(first, pair));
    return rc_json_print(list);
  }
  for (const pairing *pair = found->of; pair < end; pair++) {
    printf("Task %s: %s against %s\n", pair->task, pair->path, first);
    rc_comparison_print(stdout, &pair->comparison, "");
  }
  return RC_OK;
}

static rc_status run(const rc_arguments *arguments) {
  RC_SCOPED(rc_result_release) rc_result first = {0};
  RC_TRY(rc_result_open_for_fits(arguments->operands[0], &first));
  RC_AUTO pairing *room = NULL;
  RC_ALLOCATE(room, (size_t)arguments->operand_count * RC_MAX_TASKS);
  pairings found = {.of = room};
  for (int file = 1; file < arguments->operand_count; file++)
    RC_TRY(compare_file(arguments, &first, arguments->operands[file], &found));
  return report(arguments, &found);
}

const rc_command rc_command_compare = {
    .name = "compare",
    .operands = "FIRST.h5 OTHER.h5...",
    .summary =
        "Measures how far p(s) in other results lies from the first's, for tasks of one name.",
    .fewest_operands = 2,
    .most_operands = INT32_MAX,
    .options = {{"range", 0, "RANGE", "for the exponents (default: that of the first's task)"},
                RC_FIT_OPTIONS},
    .run = run,
};
