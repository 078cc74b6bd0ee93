/* What all kinds of source have in common. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "dynamics/moments.h"
#include "dynamics/source_kind.h"
#include "dynamics/time_scale.h"
#include "dynamics/units.h"

static void count_trained_steps(rc_source *source) {
  rc_source_info *info = &source->info;
  const rc_pieces *record = &source->measured.record;
  const int washout = source->protocol.washout, lead = !info->targets;
  if (!record->ages) {
    info->trained_steps = info->training_steps - washout;
    info->longest_piece = (rc_span){0, info->training_steps};
    return;
  }
  for (int row = 0; row < info->training_steps; row++) {
    const int age = record->ages[row];
    info->trained_steps += rc_step_counts(record->ages, row, washout, lead);
    if (age >= info->longest_piece.count) info->longest_piece = (rc_span){row - age, age + 1};
  }
}

rc_status rc_source_open(const rc_signal_spec *spec, const rc_protocol *protocol,
                         const rc_table *measured, rc_source **created) {
  RC_REQUIRE(!!spec->system + !!spec->equation_count + !!spec->file == 1, RC_BAD_INPUT,
             "give exactly one of system, variables and file");
  RC_ALLOCATE(*created, 1);
  rc_source *source = *created;
  source->kind = spec->file ? &rc_measured_source : &rc_simulated_source;
  source->spec = *spec;
  source->protocol = *protocol;
  source->measured.table = measured;
  source->info = (rc_source_info){
      .training_steps = protocol->training_steps,
      .truth_steps = RC_MAX(protocol->warm_start + protocol->washout + protocol->validation_steps,
                            protocol->warm_start + protocol->one_step + 1),
      .lyapunov = spec->lyapunov,
      .min_valid_time = protocol->min_valid_time,
      .deviation_tolerance = protocol->deviation_tolerance};
  if (spec->targets) source->info.truth_steps = protocol->validation_steps;
  source->info.held_out = source->info.truth_steps;
  RC_TRY(source->kind->describe(source));
  RC_REQUIRE(
      source->info.training_steps > protocol->washout, RC_BAD_INPUT,
      "training.steps (%d) must exceed training.washout (%d), or nothing is left to train on",
      source->info.training_steps, protocol->washout);
  RC_REQUIRE(protocol->validation_steps >= 2, RC_BAD_INPUT, "validation needs at least 2 steps");
  count_trained_steps(source);
  return RC_OK;
}

const rc_pieces *rc_source_pieces(const rc_source *source) {
  return &source->measured.record;
}

rc_status rc_source_describe(const rc_signal_spec *spec, const rc_protocol *protocol,
                             const rc_table *measured, rc_source_info *info) {
  RC_SCOPED(rc_source_release) rc_source *source = NULL;
  RC_TRY(rc_source_open(spec, protocol, measured, &source));
  *info = source->info;
  return RC_OK;
}

rc_status rc_source_create(const rc_signal_spec *spec, const rc_protocol *protocol, int task,
                           const rc_table *measured, rc_source **created) {
  RC_SCOPED(rc_source_release) rc_source *source = NULL;
  RC_TRY(rc_source_open(spec, protocol, measured, &source));
  source->task = task;
  source->info.names = source->names;
  RC_TRY(source->kind->prepare(source));
  *created = source;
  source = NULL;
  return RC_OK;
}

rc_status rc_source_time_scale(const rc_signal_spec *spec, const rc_protocol *protocol,
                               double *scale) {
  RC_SCOPED(rc_source_release) rc_source *source = NULL;
  RC_TRY(rc_source_open(spec, protocol, NULL, &source));
  *scale = NAN;
  if (spec->is_map) return RC_OK;
  return rc_time_scale(&source->simulated.flow, source->simulated.observed, source->info.dimension,
                       scale);
}

rc_status rc_source_rough_exponent(const rc_signal_spec *spec, double *exponent) {
  RC_SCOPED(rc_flow_release) rc_flow flow = {0};
  RC_SCOPED(rc_attractor_release) rc_attractor attractor = {0};
  RC_TRY(rc_flow_create(spec, &flow));
  RC_TRY(rc_attractor_find(&flow, true, &attractor));
  const rc_lyapunov found = attractor.lyapunov;
  RC_REQUIRE(found.motion != RC_MOTION_DYING, RC_BAD_INPUT, "the orbit comes to rest");
  *exponent = found.motion == RC_MOTION_CHAOTIC ? found.exponent : NAN;
  if (!isnan(spec->lyapunov)) *exponent = spec->lyapunov;
  return RC_OK;
}

rc_source *rc_source_share(rc_source *source) {
  if (source) source->sharers++;
  return source;
}

void rc_source_release(rc_source **source) {
  if (*source && (*source)->sharers-- > 0) *source = NULL;
  if (!*source) return;
  rc_attractor_release(&(*source)->simulated.attractor);
  rc_flow_release(&(*source)->simulated.flow);
  free((*source)->simulated.reference_samples);
  rc_pieces_release(&(*source)->measured.record);
  free(*source);
  *source = NULL;
}

const rc_source_info *rc_source_about(const rc_source *source) {
  return &source->info;
}

size_t rc_source_bytes(const rc_source_info *info, const rc_protocol *protocol) {
  const size_t signal =
      ((size_t)info->training_steps + info->held_out) * (info->dimension + 2 * info->targets);
  const size_t references = (size_t)RC_REFERENCES * protocol->validation_steps * 2;
  return sizeof(rc_source) + (signal + references) * sizeof(double);
}

rc_status rc_source_draw(const rc_source *source, uint32_t attempt, rc_signal *signal) {
  const int width = rc_source_width(source), training = source->info.training_steps;
  const size_t samples = (size_t)training + source->info.held_out;
  *signal = (rc_signal){.ages = source->measured.record.ages};
  RC_ALLOCATE(signal->values, samples * width);
  RC_ALLOCATE(signal->scale, width);
  RC_ALLOCATE(signal->offset, width);
  RC_TRY(source->kind->sample(source, attempt, signal->values));
  rc_units units = {signal->scale, signal->offset, source->spec.shift};
  rc_units_measure(&units, source->spec.scaling == RC_SCALE_STANDARD, width, training,
                   signal->values);
  rc_units_apply(&units, width, samples, signal->values);
  if (!source->info.targets) return RC_OK;
  RC_ALLOCATE(signal->targets, samples * source->info.targets);
  rc_split_columns(signal->values, samples, source->info.dimension, source->info.targets,
                   signal->targets);
  return RC_OK;
}

void rc_signal_release(rc_signal *signal) {
  free(signal->values);
  free(signal->targets);
  free(signal->scale);
  free(signal->offset);
  *signal = (rc_signal){0};
}

static double summed_variance(const double *values, int steps, int dimension) {
  double variance = 0;
  for (int i = 0; i < dimension; i++)
    variance += rc_moments_of(values + i, steps, dimension).variance;
  return variance;
}

static double error_limit(const rc_source *source, double variance) {
  return source->protocol.error_threshold * source->protocol.error_threshold * variance;
}

double rc_source_error_limit(const rc_source *source, const double *training) {
  return error_limit(
      source, summed_variance(training, source->info.training_steps, source->info.dimension));
}

double rc_source_valid_time(const rc_source *source, int steps) {
  return isnan(source->info.lyapunov) ? steps : steps * source->info.dt * source->info.lyapunov;
}

int rc_steps_within(double limit, int dimension, const double *truth, const double *forecast,
                    int forecast_stride, int steps) {
  for (int t = 0; t < steps; t++, truth += dimension, forecast += forecast_stride) {
    double squares = 0;
    for (int i = 0; i < dimension; i++)
      squares += (forecast[i] - truth[i]) * (forecast[i] - truth[i]);
    if (!(squares <= limit)) return t;
  }
  return steps;
}

static rc_grid in_reservoir_units(const rc_source *source, const rc_signal *signal, rc_grid grid) {
  for (int axis = 0; axis < 2; axis++) {
    const int i = RC_MIN(axis, source->info.dimension - 1);
    grid.low[axis] = (grid.low[axis] - signal->offset[i]) / signal->scale[i] + source->spec.shift;
    grid.high[axis] = (grid.high[axis] - signal->offset[i]) / signal->scale[i] + source->spec.shift;
  }
  return grid;
}

rc_status rc_source_check_lead(const rc_source_info *info, int lead) {
  RC_REQUIRE(lead < info->truth_steps, RC_BAD_INPUT,
             "a recall needs more than its %d warm-start rows held out, and has %d; lower "
             "training.steps",
             lead, info->truth_steps);
  return RC_OK;
}

rc_status rc_source_judge(const rc_source *source, const rc_signal *signal, int lead,
                          const double *outputs, rc_quality *quality) {
  const rc_source_info *info = &source->info;
  const int dimension = info->dimension;
  const int steps = source->protocol.washout + source->protocol.validation_steps;
  RC_TRY(rc_source_check_lead(info, lead));
  const double *truth = signal->values + ((size_t)info->training_steps + lead) * dimension;
  const double variance = summed_variance(signal->values, info->training_steps, dimension);
  quality->valid_time = rc_source_valid_time(
      source, rc_steps_within(error_limit(source, variance), dimension, truth, outputs, dimension,
                              RC_MIN(steps, info->truth_steps - lead)));

  const rc_grid grid = source->kind->grid(source, signal);
  const rc_grid output_grid = in_reservoir_units(source, signal, grid);
  RC_SCOPED(rc_occupancy_release) rc_occupancy occupancy = {0};
  RC_TRY(rc_occupancy_count(&source->references, &grid, &occupancy));
  quality->d0 = occupancy.d0;
  const double *last = outputs + (size_t)(steps - source->references.length) * dimension;
  quality->at_rest = summed_variance(last, source->references.length, dimension) < 1e-4 * variance;
  return rc_occupancy_deviation(&occupancy, &output_grid, last, dimension, &quality->deviation);
}
