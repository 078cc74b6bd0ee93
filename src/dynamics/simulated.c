/* A source that integrates equations: every replica gets an orbit of its own. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "dynamics/moments.h"
#include "dynamics/source_kind.h"

enum { TRAINING_STEPS = 4000, GRID_CELLS = 100, REGULAR_VALID_STEPS = 100, LONG_SERIES = 4000 };
static const double MIN_VALID_TIME = 2, DEVIATION_TOLERANCE = 0.1, ROUGH_EXPONENT = 0.02;
static const double AT_REST = 1e-9; /* a variable's range over its size */
static const char FIXED_POINT[] =
    "the orbit settles on a fixed point, so there is no motion to learn; check the parameters and "
    "the start";

static rc_status choose_variables(const rc_flow *flow, const char *text, int *chosen, int *count) {
  RC_AUTO char *list = NULL;
  *count = 0;
  if (!text) return RC_OK;
  RC_ALLOCATE(list, strlen(text) + 1);
  /* Variables have no blanks in their names, so blanks may separate them too. */
  for (char *end = list; *(text += strspn(text, ", \t"));) {
    const size_t length = strcspn(text, ", \t");
    if (end > list) *end++ = ',';
    end = mempcpy(end, text, length);
    text += length;
  }
  return *list ? rc_choose_columns(list, flow->names, flow->dimension, chosen, count) : RC_OK;
}

static rc_status choose_observed(rc_source *source) {
  const rc_flow *flow = &source->simulated.flow;
  rc_source_info *info = &source->info;
  int *observed = source->simulated.observed, targets[RC_MAX_DIMENSION];
  bool is_target[RC_MAX_DIMENSION] = {0};
  RC_TRY_IN(choose_variables(flow, source->spec.columns, observed, &info->dimension), "columns");
  RC_TRY_IN(choose_variables(flow, source->spec.targets, targets, &info->targets), "targets");
  RC_REQUIRE(info->targets || !source->spec.targets, RC_BAD_INPUT, "targets names no variable");
  for (int i = 0; i < info->targets; i++) is_target[targets[i]] = true;
  for (int i = 0; i < info->dimension; i++)
    RC_REQUIRE(!is_target[observed[i]], RC_BAD_INPUT, "%s is both in columns and in targets",
               flow->names[observed[i]]);
  if (info->dimension == 0)
    for (int i = 0; i < flow->dimension; i++)
      if (!is_target[i]) observed[info->dimension++] = i;
  RC_REQUIRE(info->dimension, RC_BAD_INPUT, "every variable is a target, which leaves no input");
  memcpy(observed + info->dimension, targets, info->targets * sizeof *targets);
  for (int i = 0; i < rc_source_width(source); i++) source->names[i] = flow->names[observed[i]];
  return RC_OK;
}

static rc_status describe(rc_source *source) {
  RC_TRY(rc_flow_create(&source->spec, &source->simulated.flow));
  source->info.dt = source->simulated.flow.pace.dt;
  if (!source->info.training_steps) source->info.training_steps = TRAINING_STEPS;
  return choose_observed(source);
}

static bool is_checked(const rc_source *source) {
  return source->spec.integration == RC_INTEGRATION_CHECKED;
}

/* Puts each orbit of a new bundle on the attractor, by a stream of its own. */
static rc_status begin_orbits(const rc_source *source, int orbits, const rc_random *streams,
                              rc_bundle *bundle) {
  const rc_flow *flow = &source->simulated.flow;
  RC_TRY(rc_bundle_create(flow, flow->pace, orbits, bundle));
  for (int k = 0; k < orbits; k++)
    if (is_checked(source))
      RC_TRY(rc_attractor_draw(&source->simulated.attractor, streams[k], bundle, k));
    else
      rc_bundle_draw_start(bundle, k, streams[k]);
  if (!is_checked(source)) rc_bundle_advance(bundle, flow->transient);
  return rc_bundle_check(bundle);
}

/* Writes the first `width` components: orbits x length x width. */
static rc_status record(const rc_source *source, rc_bundle *bundle, size_t length, int width,
                        double *samples) {
  for (size_t t = 0; t < length; t++) {
    for (int i = 0; i < width; i++) {
      const double *x = bundle->x + source->simulated.observed[i] * bundle->orbits;
      for (int k = 0; k < bundle->orbits; k++) samples[(k * length + t) * width + i] = x[k];
    }
    rc_bundle_advance(bundle, 1);
  }
  return rc_bundle_check(bundle);
}

/* Looks at the second half of the samples, where a dying motion has died. */
static rc_status require_motion(const rc_source *source, const double *samples, size_t length,
                                int width) {
  int resting = 0, first = 0;
  for (int i = 0; i < width; i++) {
    const size_t skipped = length < 100 ? 0 : length / 2;
    const rc_moments late = rc_moments_of(samples + skipped * width + i, length - skipped, width);
    const double start = rc_flow_start_size(&source->simulated.flow, source->simulated.observed[i]);
    if (late.high - late.low <= AT_REST * fmax(late.peak, start) && resting++ == 0) first = i;
  }
  RC_REQUIRE(resting < width, RC_BAD_INPUT, "%s", FIXED_POINT);
  RC_REQUIRE(resting == 0, RC_BAD_INPUT,
             "%s settles on a constant; leave it out of the task's columns", source->names[first]);
  return RC_OK;
}

static rc_status sample_from(const rc_source *source, rc_random start, double *values) {
  const rc_source_info *info = &source->info;
  const size_t length = (size_t)info->training_steps + info->truth_steps;
  RC_SCOPED(rc_bundle_release) rc_bundle bundle = {0};
  RC_TRY(begin_orbits(source, 1, &start, &bundle));
  RC_TRY(record(source, &bundle, length, rc_source_width(source), values));
  return require_motion(source, values, length, rc_source_width(source));
}

static rc_status sample(const rc_source *source, uint32_t attempt, double *values) {
  const uint32_t orbit = source->protocol.shared_series ? 0 : attempt;
  const rc_status status = sample_from(
      source, rc_random_stream(source->protocol.seed, orbit, RC_DRAW_ORBIT, source->task), values);
  RC_REQUIRE(status == RC_OK, status, "the series of attempt %u: %s", attempt, rc_error_message());
  return RC_OK;
}

static rc_random reference_stream(const rc_source *source, int orbit) {
  return rc_random_stream(source->protocol.seed, orbit, RC_DRAW_REFERENCE, source->task);
}

/* On an attractor, the two halves of a long series cover common ground. */
static rc_status require_return(const rc_source *source, const double *values, size_t length) {
  const int dimension = rc_source_width(source);
  const size_t half = length / 2;
  for (int i = 0; i < dimension && length >= LONG_SERIES; i++) {
    const rc_moments early = rc_moments_of(values + i, half, dimension);
    const rc_moments late = rc_moments_of(values + half * dimension + i, half, dimension);
    RC_REQUIRE(late.low <= early.high && early.low <= late.high, RC_BAD_INPUT,
               "%s drifts one way, from %.3g to %.3g, and never returns: the orbit blows up or "
               "settles slowly, or has not reached its attractor (raise transient or dt)",
               source->names[i], values[i], values[(length - 1) * dimension + i]);
  }
  return RC_OK;
}

/* The references keep two components, so one whole series shows whether the others move. */
static rc_status try_one_series(const rc_source *source) {
  const rc_source_info *info = &source->info;
  RC_AUTO double *values = NULL;
  const size_t length = (size_t)info->training_steps + info->truth_steps;
  RC_ALLOCATE(values, length * rc_source_width(source));
  RC_TRY(sample_from(source, reference_stream(source, 0), values));
  return require_return(source, values, length);
}

static rc_status draw_references(rc_source *source, rc_bundle *bundle) {
  const int length = source->protocol.validation_steps, width = RC_MIN(source->info.dimension, 2);
  RC_ALLOCATE(source->simulated.reference_samples, (size_t)RC_REFERENCES * length * width);
  double *samples = source->simulated.reference_samples;
  rc_random streams[RC_REFERENCES];
  for (int k = 0; k < RC_REFERENCES; k++) streams[k] = reference_stream(source, k);
  RC_TRY(begin_orbits(source, RC_REFERENCES, streams, bundle));
  RC_TRY(record(source, bundle, length, width, samples));
  for (int k = 0; k < RC_REFERENCES; k++)
    RC_TRY(require_motion(source, samples + (size_t)k * length * width, length, width));
  const int lag = width == 1 ? rc_decorrelation_lag(samples, length, length / 4) : 0;
  source->references = (rc_references){RC_REFERENCES, length, lag, width, samples};
  source->grid = rc_grid_around(samples, (size_t)RC_REFERENCES * length, width, 0.5, GRID_CELLS);
  return RC_OK;
}

static rc_status take_exponent(rc_source *source, rc_lyapunov measured) {
  RC_REQUIRE(measured.motion != RC_MOTION_DYING, RC_BAD_INPUT, "%s", FIXED_POINT);
  if (!isnan(source->info.lyapunov)) return RC_OK;
  if (measured.motion == RC_MOTION_CHAOTIC)
    source->info.lyapunov = measured.exponent;
  else
    rc_append(
        source->info.note, sizeof source->info.note, "; ",
        "the orbit is not chaotic (largest Lyapunov exponent %.1g), so valid times are in steps",
        measured.exponent);
  return RC_OK;
}

static rc_status measure_on_references(rc_source *source, const rc_bundle *bundle) {
  const rc_flow *flow = bundle->flow;
  double sizes[RC_MAX_DIMENSION];
  for (int i = 0; i < flow->dimension; i++)
    sizes[i] = fmax(rc_moments_of(bundle->x + i * bundle->orbits, bundle->orbits, 1).peak,
                    rc_flow_start_size(flow, i));
  /* A long transient tells of slow motion or a short dt, which both need more samples. */
  const rc_twins twins = {.sizes = sizes,
                          .separation = RC_TWIN_SEPARATION,
                          .aligning = RC_MAX(RC_TWIN_ALIGNING, flow->transient / 10),
                          .samples = RC_MAX(RC_TWIN_SAMPLES, flow->transient / 2000 * 20000)};
  rc_lyapunov measured;
  RC_TRY(rc_lyapunov_measure(bundle, &twins, reference_stream(source, RC_REFERENCES), &measured));
  return take_exponent(source, measured);
}

static rc_status find_attractor(rc_source *source) {
  rc_flow *flow = &source->simulated.flow;
  rc_attractor *attractor = &source->simulated.attractor;
  rc_source_info *info = &source->info;
  RC_TRY(rc_attractor_find(flow, source->spec.rough, attractor));
  if (!flow->pace.substeps)
    snprintf(info->note, sizeof info->note, "integrated with substeps = %d",
             attractor->step.substeps);
  else if (attractor->step.error > RC_STEP_TOLERANCE)
    snprintf(info->note, sizeof info->note,
             "an integration step errs by %.1g of a variable's range; substeps = auto would keep "
             "that under %g",
             attractor->step.error, RC_STEP_TOLERANCE);
  flow->pace.substeps = attractor->step.substeps;
  const rc_lyapunov measured = attractor->lyapunov;
  if (measured.motion == RC_MOTION_CHAOTIC && measured.relative_error > ROUGH_EXPONENT &&
      isnan(info->lyapunov))
    rc_append(info->note, sizeof info->note, "; ",
              "the Lyapunov exponent has a standard error of %.0f%%",
              100 * measured.relative_error);
  return take_exponent(source, measured);
}

static rc_status prepare(rc_source *source) {
  RC_SCOPED(rc_bundle_release) rc_bundle bundle = {0};
  if (is_checked(source)) RC_TRY(find_attractor(source));
  RC_TRY(try_one_series(source));
  RC_TRY(draw_references(source, &bundle));
  if (!is_checked(source)) RC_TRY(measure_on_references(source, &bundle));
  rc_source_info *info = &source->info;
  if (info->targets) return RC_OK;
  if (isnan(info->deviation_tolerance)) info->deviation_tolerance = DEVIATION_TOLERANCE;
  if (isnan(info->min_valid_time)) {
    const int closed_loop = source->protocol.washout + source->protocol.validation_steps;
    info->min_valid_time = fmin(isnan(info->lyapunov) ? REGULAR_VALID_STEPS : MIN_VALID_TIME,
                                rc_source_valid_time(source, closed_loop));
  }
  return RC_OK;
}

/* Twice the training segment's peak on either side of 0. An attractor far from 0 would fill few of
 * those cells, and keeps the grid around itself. */
static rc_grid replica_grid(const rc_source *source, const rc_signal *signal) {
  const int dimension = source->info.dimension;
  rc_grid grid = source->grid;
  for (int axis = 0; axis < 2; axis++) {
    if (grid.low[axis] > 0 || grid.high[axis] < 0) continue;
    const int i = RC_MIN(axis, dimension - 1);
    const rc_moments seen =
        rc_moments_of(signal->values + i, source->info.training_steps, dimension);
    const double zero = source->spec.shift - signal->offset[i] / signal->scale[i];
    grid.high[axis] = 2 * signal->scale[i] * fmax(seen.high - zero, zero - seen.low);
    grid.low[axis] = -grid.high[axis];
  }
  return grid;
}

const rc_source_kind rc_simulated_source = {describe, prepare, sample, replica_grid};
