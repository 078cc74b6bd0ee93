/* example/: one attempt, run again in full for the pictures. */
#include "rc/replica.h"
#include "store/result_write.h"

enum { FORECAST, TRUTH, STATES, LABELS, PARTS };

static void list_parts(const rc_harvest *harvest, int recall, rc_dataset parts[PARTS]) {
  const rc_settings *settings = &harvest->experiment.settings;
  const int nodes = settings->reservoir.nodes,
            window = settings->tasks[rc_recall_task(settings, recall)].window;
  const rc_shape series = RC_SHAPE(rc_closed_loop_steps(settings), harvest->experiment.dimension);
  parts[FORECAST] = (rc_dataset){"example/forecast", H5T_NATIVE_DOUBLE, series, "the signal's",
                                 "The closed loop's output at each step"};
  parts[TRUTH] = (rc_dataset){"example/truth", H5T_NATIVE_DOUBLE, series, "the signal's",
                              "The true signal at the same steps; NaN where a series has ended"};
  parts[STATES] = (rc_dataset){"example/states", H5T_NATIVE_FLOAT, RC_SHAPE(window, nodes), "1",
                               "The states whose correlations give the clusters"};
  parts[LABELS] = (rc_dataset){"example/labels", H5T_NATIVE_INT32, RC_SHAPE(nodes), "node",
                               "Each node's cluster, named by its lowest node"};
}

static int example_attempt(const rc_harvest *harvest) {
  return harvest->replicas > 0 ? harvest->attempt_of[0] : 0;
}

rc_status rc_lay_out_example(hid_t point, const rc_harvest *harvest, const rc_verdict *verdicts) {
  const rc_settings *settings = &harvest->experiment.settings;
  if (!settings->output.example || !rc_verdict_has_network(&verdicts[example_attempt(harvest)]))
    return RC_OK;
  for (int recall = 0; recall < rc_recall_count(settings); recall++) {
    RC_H5 hid_t task = 0, example = 0;
    RC_TRY(rc_h5_open_object(point, rc_result_recall_path(settings, recall).text, &task));
    RC_TRY(rc_h5_create_group(task, "example", &example));
    RC_TRY(rc_h5_set_integer(example, "attempt", example_attempt(harvest)));
    rc_dataset parts[PARTS];
    list_parts(harvest, recall, parts);
    for (int part = 0; part < PARTS; part++) RC_TRY(rc_h5_write(task, parts[part], NULL));
  }
  return RC_OK;
}

typedef struct {
  rc_filler *filler;
  const rc_harvest *harvest;
  const rc_group *group;
} destination;

static rc_status write_example(void *context, const rc_example *example) {
  const destination *to = context;
  const void *values[PARTS] = {example->forecast, example->truth, example->states, example->labels};
  rc_dataset parts[PARTS];
  list_parts(to->harvest, example->recall, parts);
  for (int part = 0; to->group->member == 0 && part < PARTS; part++)
    RC_TRY(rc_filler_write(to->filler, rc_harvest_recall_path(to->harvest, example->recall).text,
                           (rc_slab){parts[part].name, parts[part].type, {0}, parts[part].shape},
                           values[part]));
  return RC_OK;
}

rc_status rc_fill_example(rc_filler *filler, const rc_harvest *harvest, const rc_group *group) {
  RC_H5 hid_t first_task = 0;
  RC_TRY(rc_h5_open_object(filler->file, rc_harvest_recall_path(harvest, 0).text, &first_task));
  if (!rc_h5_exists(first_task, "example")) return RC_OK;

  RC_SCOPED(rc_experiment_release) rc_experiment experiment = {0};
  RC_TRY(rc_plan_prepare(harvest->plan, harvest->point, &experiment));
  const int recalls = rc_recall_count(&experiment.settings);
  rc_census_spec specs[RC_MAX_RECALLS];
  for (int recall = 0; recall < recalls; recall++) {
    specs[recall] = rc_census_spec_of(&experiment, harvest->fingerprint, recall);
    specs[recall].control = specs[recall].spectra = false;
  }
  RC_SCOPED(rc_censuses_release) rc_censuses censuses = {0};
  RC_SCOPED(rc_attempt_release) rc_attempt attempt = {0};
  RC_TRY(rc_censuses_create(recalls, specs, &censuses));
  RC_TRY(rc_harvest_attempt(harvest, example_attempt(harvest), &attempt));
  return rc_replica_run(&(rc_replica){.experiment = &experiment,
                                      .number = example_attempt(harvest),
                                      .group = group,
                                      .censuses = censuses,
                                      .known = attempt.verdict->accepted,
                                      .take_example = write_example,
                                      .example_context = &(destination){filler, harvest, group}},
                        &attempt);
}
