/* example/: one attempt, run again in full for the pictures. */
#include "replica/replica.h"
#include "result/result_write.h"

enum { FORECAST, TRUTH, STATES, LABELS, DEGREE, INPUTS, DATASETS };

/* Returns how many of them the example has. */
static int list_datasets(const rc_point_records *records, int recall,
                         rc_dataset datasets[DATASETS]) {
  const rc_settings *settings = &records->experiment.settings;
  const int nodes = settings->reservoir.nodes,
            window = settings->tasks[rc_recall_task(settings, recall)].window;
  const rc_shape series =
      RC_SHAPE(rc_recall_steps(&records->experiment), rc_output_count(&records->experiment));
  datasets[FORECAST] = (rc_dataset){"forecast", H5T_NATIVE_DOUBLE, series, "the signal's",
                                    "The closed loop's output at each step"};
  datasets[TRUTH] = (rc_dataset){"truth", H5T_NATIVE_DOUBLE, series, "the signal's",
                                 "The true signal at the same steps; NaN where a series has ended"};
  datasets[STATES] = (rc_dataset){"states", H5T_NATIVE_FLOAT, RC_SHAPE(window, nodes), "1",
                                  "The states whose correlations give the clusters"};
  datasets[LABELS] = (rc_dataset){"labels", H5T_NATIVE_INT32, RC_SHAPE(nodes), "node",
                                  "Each node's cluster, named by its lowest node"};
  datasets[DEGREE] = (rc_dataset){"degree", H5T_NATIVE_INT32, RC_SHAPE(nodes), "links",
                                  "The links into each node"};
  if (!records->experiment.targets) return INPUTS;
  datasets[FORECAST].description = "The inferred targets at each held-out row; NaN in a washout";
  datasets[TRUTH].description = "The true targets at the same rows";
  datasets[INPUTS] = (rc_dataset){"inputs", H5T_NATIVE_DOUBLE,
                                  RC_SHAPE(series.extent[0], records->experiment.dimension),
                                  "the signal's", "The inputs at the same rows"};
  return DATASETS;
}

static int example_attempt(const rc_point_records *records) {
  return records->replicas > 0 ? records->attempt_of[0] : 0;
}

rc_status rc_lay_out_example(hid_t point, const rc_point_records *records,
                             const rc_verdict *verdicts, rc_places *places) {
  const rc_settings *settings = &records->experiment.settings;
  if (!settings->output.example || !rc_verdict_has_network(&verdicts[example_attempt(records)]))
    return RC_OK;
  for (int recall = 0; recall < rc_recall_count(settings); recall++) {
    RC_H5 hid_t task = 0, example = 0;
    RC_TRY(rc_h5_open_object(point, rc_result_recall_path(settings, recall).text, &task));
    RC_TRY(rc_h5_create_group(task, "example", &example));
    RC_TRY(rc_h5_set_integer(example, "attempt", example_attempt(records)));
    rc_dataset datasets[DATASETS];
    const int count = list_datasets(records, recall, datasets);
    RC_TRY(rc_h5_reserve(example, count, datasets, 1, &places->recalls[recall].example));
  }
  return RC_OK;
}

static rc_status write_example(void *context, const rc_example *example) {
  const rc_filling *to = context;
  if (to->group->member > 0) return RC_OK;
  const rc_matrix_spec matrix =
      rc_network_spec_of(&to->records->experiment.settings, 1, example_attempt(to->records)).matrix;
  RC_AUTO int32_t *degrees = NULL;
  RC_ALLOCATE(degrees, matrix.nodes);
  RC_TRY(rc_matrix_degrees(&matrix, rc_group_alone(), degrees));
  const void *values[DATASETS] = {example->forecast, example->truth, example->states,
                                  example->labels,   degrees,        example->inputs};
  rc_dataset datasets[DATASETS];
  const int count = list_datasets(to->records, example->recall, datasets);
  rc_part part = rc_part_begin(to->filler, &to->places->recalls[example->recall].example, 0);
  for (int i = 0; i < count; i++)
    RC_TRY(rc_part_append(&part, i, values[i],
                          rc_shape_size(datasets[i].shape) * H5Tget_size(datasets[i].type)));
  return rc_part_finish(&part);
}

rc_status rc_fill_example(const rc_filling *filling, rc_experiment *prepared, const rc_poll *poll) {
  const rc_point_records *records = filling->records;
  if (filling->places->recalls[0].example.count == 0) return RC_OK;
  RC_TRY(rc_plan_prepare(records->plan, records->point, prepared));
  RC_SCOPED(rc_attempt_release) rc_attempt attempt = {0};
  RC_TRY(rc_point_attempt(records, example_attempt(records), &attempt));
  return rc_attempt_replay((rc_attempt_request){prepared, example_attempt(records), filling->group,
                                                poll, .take_example = write_example,
                                                .example_context = (void *)filling},
                           &attempt);
}
