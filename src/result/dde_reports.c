/* The files that record a run and a training. */
#include "result/dde_parts.h"

static rc_status put_times(hid_t group, rc_shape shape, double first, double step) {
  RC_AUTO double *times = NULL;
  RC_ALLOCATE(times, rc_shape_size(shape));
  for (size_t k = 0; k < rc_shape_size(shape); k++) times[k] = first + (double)k * step;
  return rc_h5_write(group, (rc_dataset){"time", H5T_NATIVE_DOUBLE, shape, "time", "t"}, times);
}

static rc_status put_trace(hid_t file, int nodes, double theta, const rc_dde_record *record) {
  const size_t slots = (size_t)record->traced * nodes;
  const rc_shape samples = RC_SHAPE(1 + slots * record->samples);
  const rc_shape grid = RC_SHAPE(record->traced, nodes);
  RC_H5 hid_t signal = 0, group = 0;
  RC_TRY(rc_h5_create_group(file, "signal", &signal));
  RC_TRY(put_times(signal, samples, 0, theta / record->samples));
  RC_TRY(rc_dde_put(signal, "x", samples, "x(t)", record->signal));
  RC_AUTO double *ends = NULL;
  RC_ALLOCATE(ends, slots);
  for (size_t k = 0; k < slots; k++) ends[k] = record->signal[(k + 1) * record->samples];
  RC_TRY(rc_h5_create_group(file, "nodes", &group));
  RC_TRY(put_times(group, grid, theta, theta));
  RC_TRY(rc_dde_put(group, "x", grid, "x at the end of each slot", ends));
  RC_TRY(rc_dde_put(group, "target", grid, "The target network's nodes", record->target));
  return rc_dde_put(group, "drive", grid, "z on each slot", record->drives);
}

static rc_status put_sweep(hid_t file, const rc_dde_sweep *sweep) {
  const rc_shape shape = RC_SHAPE(sweep->count);
  const char *distance = "The largest distance of a node from its target";
  const char *bound = "The bound on that distance";
  RC_H5 hid_t group = 0;
  RC_TRY(rc_h5_create_group(file, "sweep", &group));
  RC_TRY(rc_h5_set_integer(group, "cycles", sweep->cycles));
  RC_TRY(rc_h5_write(group, (rc_dataset){"theta", H5T_NATIVE_DOUBLE, shape, "time", "Slot length"},
                     sweep->theta));
  RC_TRY(rc_dde_put(group, "map_distance", shape, distance, sweep->map.distance));
  RC_TRY(rc_dde_put(group, "map_bound", shape, bound, sweep->map.bound));
  RC_TRY(rc_dde_put(group, "continuous_distance", shape, distance, sweep->continuous.distance));
  return rc_dde_put(group, "continuous_bound", shape, bound, sweep->continuous.bound);
}

static rc_status put_forecast(hid_t file, int outputs, const rc_dde_forecast *forecast) {
  RC_H5 hid_t group = 0;
  RC_TRY(rc_h5_create_group(file, "forecast", &group));
  RC_TRY(rc_h5_set_text(group, "task", forecast->task->name));
  RC_TRY(rc_dde_set_figures(
      group, (rc_dde_figure[]){{"dt", forecast->dt},
                               {"lyapunov", forecast->lyapunov},
                               {"valid_time", forecast->quality.valid_time},
                               {"deviation", forecast->quality.deviation},
                               {"d0", forecast->quality.d0},
                               {"deviation_tolerance", forecast->deviation_tolerance},
                               {"reservoir_valid_time", forecast->task->valid_time},
                               {"reservoir_deviation", forecast->task->deviation},
                               {0}}));
  return rc_dde_put_signal(group, "truth", RC_SHAPE(forecast->steps, outputs),
                           "The true signal beside the first outputs", forecast->truth);
}

static rc_status put_plan(hid_t file, const rc_dde_network *network, const rc_dde_plan *plan) {
  RC_TRY(rc_h5_set_text(file, "regime", rc_dde_regime_names[network->regime]));
  RC_TRY(rc_h5_set_text(file, "scheme", rc_dde_scheme_names[plan->timing.scheme]));
  RC_TRY(rc_h5_set_text(file, "loop", rc_dde_loop_names[network->loop]));
  RC_TRY(rc_h5_set_integer(file, "N", network->nodes));
  RC_TRY(rc_h5_set_integer(file, "substeps", rc_dde_substeps(&plan->timing)));
  RC_TRY(rc_h5_set_integer(file, "open_cycles", plan->rows));
  RC_TRY(rc_h5_set_integer(file, "closed_cycles", plan->closed));
  RC_TRY(rc_h5_set_real(file, "alpha", plan->timing.alpha));
  return rc_h5_set_real(file, "theta", plan->timing.theta);
}

rc_status rc_dde_write_run(rc_output *output, const rc_dde_network *network,
                           const rc_dde_plan *plan, const rc_dde_record *record,
                           const rc_dde_sweep *sweep, const rc_dde_forecast *forecast) {
  RC_H5 hid_t file = 0;
  RC_TRY(rc_dde_create_file(output, "dde_run", &file));
  RC_TRY(put_plan(file, network, plan));
  RC_TRY(rc_h5_set_real(file, "distance", record->distance));
  RC_TRY(rc_h5_set_real(file, "bound", record->bound));
  RC_TRY(rc_dde_put_signal(file, "output", RC_SHAPE(record->output_rows, network->outputs),
                           "The output for each example, or for each cycle from 0",
                           record->outputs));
  RC_TRY(rc_dde_put(file, "distance", RC_SHAPE(record->compared),
                    "The largest distance of a node from its target in each layer or cycle",
                    record->distances));
  RC_TRY(put_trace(file, network->nodes, plan->timing.theta, record));
  RC_TRY(rc_dde_put_picture(file, network));
  RC_TRY(put_sweep(file, sweep));
  if (forecast->task) RC_TRY(put_forecast(file, network->outputs, forecast));
  return rc_dde_finish_file(output, &file);
}

static rc_status put_curves(hid_t group, const rc_dde_history *history) {
  static const char *const CURVES[][2] = {
      {"epoch", "Counted from 1"},
      {"substeps", "For each slot, in this epoch's forward pass"},
      {"loss", "Mean cross-entropy of the noisy training examples"},
      {"accuracy", "The share of the noisy training examples classified rightly"},
      {"validation_loss", "Mean cross-entropy of the validation split"},
      {"validation_accuracy", "The share of the validation split classified rightly"}};
  RC_AUTO double *curve = NULL;
  RC_ALLOCATE(curve, history->epoch_count);
  for (int c = 0; c < RC_COUNT(CURVES); c++) {
    for (int e = 0; e < history->epoch_count; e++) {
      const rc_dde_epoch *epoch = &history->epochs[e];
      curve[e] = (double[]){epoch->epoch,
                            epoch->substeps,
                            rc_dde_mean_loss(epoch->training),
                            rc_dde_accuracy(epoch->training),
                            rc_dde_mean_loss(epoch->validation),
                            rc_dde_accuracy(epoch->validation)}[c];
    }
    RC_TRY(rc_dde_put(group, CURVES[c][0], RC_SHAPE(history->epoch_count), CURVES[c][1], curve));
  }
  return RC_OK;
}

static rc_status put_training(hid_t file, const rc_dde_recipe *recipe,
                              const rc_dde_history *history) {
  RC_H5 hid_t group = 0;
  RC_TRY(rc_h5_create_group(file, "training", &group));
  RC_TRY(rc_h5_set_integer(group, "seed", (int64_t)recipe->seed));
  RC_TRY(rc_h5_set_integer(group, "fingerprint", (int64_t)history->examples));
  RC_TRY(rc_h5_set_integer(group, "batch", recipe->batch));
  RC_TRY(rc_h5_set_integer(group, "training_examples", history->epochs[0].training.count));
  RC_TRY(rc_h5_set_integer(group, "validation_examples", history->validation.count));
  RC_TRY(rc_dde_set_figures(
      group, (rc_dde_figure[]){{"rate", recipe->rate},
                               {"decay", recipe->decay},
                               {"noise", recipe->noise},
                               {"final_accuracy", rc_dde_accuracy(history->validation)},
                               {0}}));
  return put_curves(group, history);
}

rc_status rc_dde_write_model(rc_output *output, const rc_dde_network *network,
                             const char *input_names, const rc_dde_recipe *recipe,
                             const rc_dde_history *history) {
  RC_H5 hid_t file = 0;
  RC_TRY(rc_dde_create_file(output, "dde_model", &file));
  RC_TRY(rc_dde_put_network(file, network));
  RC_TRY(rc_dde_put_picture(file, network));
  RC_TRY(put_training(file, recipe, history));
  if (input_names)
    RC_TRY(rc_h5_write_text(file, "input_names", "The columns that were trained on", input_names));
  return rc_dde_finish_file(output, &file);
}
