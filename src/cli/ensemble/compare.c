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

static rc_status load_replicas(const rc_opened_point *opened, const char *name,
                               rc_loaded_task *task) {
  RC_TRY(rc_load_task(opened, name, task));
  RC_REQUIRE(task->histograms.replicas > 0, RC_BAD_INPUT, "%s has no replicas to compare",
             opened->result.path);
  return RC_OK;
}

static rc_status compare_task(const rc_arguments *arguments, const rc_opened_point *first,
                              const rc_opened_point *second, pairing *pair) {
  RC_SCOPED(rc_loaded_task_release) rc_loaded_task one = {0};
  RC_SCOPED(rc_loaded_task_release) rc_loaded_task other = {0};
  RC_TRY(load_replicas(first, pair->task, &one));
  RC_TRY(load_replicas(second, pair->task, &other));
  RC_TRY(rc_read_fit_options(arguments, &one.request));
  return rc_compare_ensembles(&one.histograms, &other.histograms, one.request.range,
                              one.request.resamples, one.request.seed, &pair->comparison);
}

static rc_status compare_file(const rc_arguments *arguments, const rc_opened_point *first,
                              const char *path, int point, pairings *found) {
  RC_SCOPED(rc_opened_point_release) rc_opened_point second = {0};
  RC_TRY(rc_open_point(path, point, true, &second));
  const int before = found->count;
  for (int task = 0; task < first->settings.task_count; task++) {
    const char *name = first->settings.tasks[task].name;
    if (rc_settings_find_task(&second.settings, name) < 0) continue;
    pairing *pair = &found->of[found->count++];
    *pair = (pairing){.task = name, .path = path};
    RC_TRY(compare_task(arguments, first, &second, pair));
  }
  RC_REQUIRE(found->count > before, RC_BAD_INPUT, "%s and %s have no task of the same name",
             first->result.path, path);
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
  int point = -1;
  RC_TRY(rc_argument_integer(arguments, "point", 0, INT32_MAX, &point));
  RC_SCOPED(rc_opened_point_release) rc_opened_point first = {0};
  RC_TRY(rc_open_point(arguments->operands[0], point, true, &first));
  RC_AUTO pairing *room = NULL;
  RC_ALLOCATE(room, (size_t)arguments->operand_count * first.settings.task_count);
  pairings found = {.of = room};
  for (int file = 1; file < arguments->operand_count; file++)
    RC_TRY(compare_file(arguments, &first, arguments->operands[file], point, &found));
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
