/* A source that replays a measured series: its first rows train, and the rest are held out. */
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "dynamics/moments.h"
#include "dynamics/source_kind.h"

enum {
  FEWEST_ROWS = 160,
  FEWEST_IN_PIECE = 10, /* rows after the washout */
  MOST_AUTOMATIC_STEPS = 20000,
  FEWEST_SEGMENTS = 4,
  AMPLE_SEGMENT = 1000, /* rows; a record that has more gets more segments before longer ones */
  AMPLE_HELD_OUT = 1000,
  TRIAL_SEGMENTS = 64,
  TRIAL_FORECASTS = 101,
};
static const double LEAST_TOLERANCE = 0.1;
/* As dense as for equations, where 6000 samples spread over 50 x 50 cells. */
static const double CELLS_PER_ROOT_SAMPLE = 0.65, GRID_MARGIN = 0.02;

static rc_status choose_rows(rc_source *source) {
  const rc_table *table = source->measured.table;
  RC_REQUIRE(table, RC_FAILED, "the series has not been read");
  RC_REQUIRE(table->columns <= RC_MAX_DIMENSION, RC_BAD_INPUT,
             "it has %d columns, and the limit is %d; choose some with columns", table->columns,
             RC_MAX_DIMENSION);
  RC_REQUIRE(table->rows <= INT_MAX, RC_BAD_INPUT, "it has more than %d rows", INT_MAX);
  const int first = source->spec.first_row ? source->spec.first_row : 1;
  const int last = source->spec.last_row ? source->spec.last_row : (int)table->rows;
  RC_REQUIRE(first >= 1 && first <= last && (size_t)last <= table->rows, RC_BAD_INPUT,
             "rows %d:%d do not lie within its %zu rows", first, last, table->rows);
  rc_pieces *record = &source->measured.record;
  const int fewest = source->protocol.washout + FEWEST_IN_PIECE;
  RC_TRY(rc_pieces_cut(table, (rc_span){first - 1, last - first + 1}, fewest, record));
  RC_REQUIRE(!record->ages || record->rows >= FEWEST_ROWS, RC_BAD_INPUT,
             "its gaps leave %d of %d rows in pieces of %d or more, and it needs %d; lower "
             "training.washout, or choose columns with fewer gaps",
             record->rows, last - first + 1, fewest, FEWEST_ROWS);
  return RC_OK;
}

/* Training ends after a piece's washout, and by default leaves a part of that piece to judge a
 * forecast by. */
static void split_within_piece(rc_source *source) {
  rc_source_info *info = &source->info;
  const rc_span piece = rc_piece_at(&source->measured.record, info->training_steps).rows;
  const int washout = source->protocol.washout, end = piece.first + piece.count;
  if (!source->protocol.training_steps && !info->targets)
    info->training_steps =
        RC_MIN(info->training_steps, end - RC_MIN(info->truth_steps, (piece.count - washout) / 2));
  info->training_steps = RC_MAX(info->training_steps, piece.first + washout + 1);
  info->truth_steps = RC_MIN(info->truth_steps, end - info->training_steps);
}

static rc_status split_rows(rc_source *source) {
  rc_source_info *info = &source->info;
  const int rows = source->measured.record.rows, washout = source->protocol.washout;
  RC_REQUIRE(rows >= FEWEST_ROWS, RC_BAD_INPUT,
             "a record of %d rows is too short to train on and to judge by; it needs %d", rows,
             FEWEST_ROWS);
  if (!info->training_steps) {
    info->training_steps = RC_MIN(rows - rows / 4, MOST_AUTOMATIC_STEPS + washout);
    RC_REQUIRE(info->training_steps > washout, RC_BAD_INPUT,
               "a record of %d rows is too short for a washout of %d; lower training.washout", rows,
               washout);
  }
  RC_REQUIRE(info->training_steps < rows, RC_BAD_INPUT,
             "a record of %d rows is too short for training.steps = %d: each step needs the next "
             "row as its target, so the most is %d",
             rows, info->training_steps, rows - 1);
  if (source->measured.record.ages) split_within_piece(source);
  info->held_out = RC_MIN(info->held_out, rows - info->training_steps);
  info->truth_steps = RC_MIN(info->truth_steps, info->held_out);
  RC_REQUIRE(!info->targets || info->truth_steps > 1 || info->held_out > washout + 2, RC_BAD_INPUT,
             "too few rows are held out to measure the targets' error on; lower training.steps");
  return RC_OK;
}

static rc_status name_columns(rc_source *source) {
  const rc_table *table = source->measured.table;
  for (int i = 0; i < table->columns; i++) {
    char *numbered = source->measured.numbered[i];
    snprintf(numbered, sizeof source->measured.numbered[i], "u%d", i + 1);
    source->names[i] = table->names && *table->names[i] ? table->names[i] : numbered;
    const rc_moments seen = rc_moments_of(source->measured.record.values + i,
                                          source->info.training_steps, table->columns);
    RC_REQUIRE(seen.high > seen.low, RC_BAD_INPUT,
               "column '%s' is constant (%g) in the %d training rows; leave it out with columns",
               source->names[i], seen.low, source->info.training_steps);
    RC_REQUIRE(isnormal(seen.variance), RC_BAD_INPUT,
               "column '%s' holds values too large or too small to square; change its units",
               source->names[i]);
  }
  return RC_OK;
}

static rc_status check_record(rc_source *source) {
  RC_TRY(choose_rows(source));
  source->info.targets = rc_count_columns(source->spec.targets);
  source->info.dimension = source->measured.table->columns - source->info.targets;
  RC_REQUIRE(source->info.dimension > 0, RC_BAD_INPUT, "it has no column beside the targets");
  RC_TRY(split_rows(source));
  source->info.dt = isnan(source->spec.dt) ? 1 : source->spec.dt;
  return name_columns(source);
}

static rc_status describe(rc_source *source) {
  RC_TRY_IN(check_record(source), source->spec.file);
  return RC_OK;
}

static rc_status sample(const rc_source *source, uint32_t attempt, double *values) {
  (void)attempt;
  const size_t rows = (size_t)source->info.training_steps + source->info.held_out;
  memcpy(values, source->measured.record.values, rows * rc_source_width(source) * sizeof *values);
  return RC_OK;
}

/* The attractor's picture needs no unseen data, so training rows fill in if few are held out. */
static void cut_references(rc_source *source) {
  const int rows = source->measured.record.rows, dimension = source->info.dimension;
  const int held_out = rows - source->info.training_steps;
  const int pool = RC_MAX(held_out, RC_MIN(rows / 4, AMPLE_HELD_OUT));
  if (pool > held_out)
    rc_append(source->info.note, sizeof source->info.note, "; ",
              "with only %d of the %d rows held out, valid times end early, and the reference "
              "orbits (the last %d rows) overlap the training rows",
              held_out, rows, pool);
  const int longest = source->protocol.validation_steps;
  const int fitting = pool / RC_MIN(longest, AMPLE_SEGMENT);
  const int count = RC_MIN(RC_MAX(fitting, FEWEST_SEGMENTS), RC_REFERENCES);
  const int length = RC_MIN(pool / count, longest);
  const double *samples = source->measured.record.values + (size_t)(rows - pool) * dimension;
  const int lag = dimension == 1 ? rc_decorrelation_lag(samples, count * length, length / 4) : 0;
  source->references = (rc_references){count, length, lag, dimension, samples};
  const int cells = (int)fmin(fmax(round(CELLS_PER_ROOT_SAMPLE * sqrt(length)), 3), 100);
  source->grid = rc_grid_around(source->measured.record.values, rows - pool + count * length,
                                dimension, GRID_MARGIN, cells);
}

/* The least tolerance under which true segments pass, from anywhere before the references. It
 * stops halfway to 2, the deviation of an orbit that has left the grid. */
static rc_status find_tolerance(rc_source *source, const rc_occupancy *occupancy) {
  const rc_references *references = &source->references;
  const int dimension = source->info.dimension;
  const int64_t before = (references->samples - source->measured.record.values) / dimension;
  const int64_t last_start = RC_MAX(before - references->length, 0);
  double worst = 0;
  for (int trial = 0; trial < TRIAL_SEGMENTS; trial++) {
    const double *segment =
        source->measured.record.values + last_start * trial / (TRIAL_SEGMENTS - 1) * dimension;
    double deviation;
    RC_TRY(rc_occupancy_deviation(occupancy, &source->grid, segment, dimension, &deviation));
    worst = fmax(worst, fabs(deviation - occupancy->d0));
  }
  worst = fmin(worst, (2 - occupancy->d0) / 2);
  source->info.deviation_tolerance = fmax(LEAST_TOLERANCE, (floor(100 * worst) + 1) / 100);
  return RC_OK;
}

/* A forecast must last as long as one that repeats the last row, both typically and from the end
 * of the training rows, where all replicas start; and for at least one step. */
static rc_status find_min_valid_time(rc_source *source) {
  const int dimension = source->info.dimension, training = source->info.training_steps;
  RC_SCOPED(rc_signal_release) rc_signal signal = {0};
  RC_TRY(rc_source_draw(source, 0, &signal));
  const double limit = rc_source_error_limit(source, signal.values);
  const int horizon = RC_MIN(source->info.truth_steps, source->protocol.validation_steps);
  int lasting[TRIAL_FORECASTS];
  for (int trial = 0; trial < TRIAL_FORECASTS; trial++) {
    const int64_t row = (int64_t)(training - 1) * trial / (TRIAL_FORECASTS - 1);
    const double *last = signal.values + row * dimension;
    const rc_span piece = rc_piece_at(&source->measured.record, (int)row).rows;
    const int ahead = piece.first + piece.count - 1 - (int)row;
    lasting[trial] =
        rc_steps_within(limit, dimension, last + dimension, last, 0, RC_MIN(horizon, ahead));
  }
  int steps = lasting[TRIAL_FORECASTS - 1];
  for (; steps > 0; steps--) {
    int reaching = 0;
    for (int trial = 0; trial < TRIAL_FORECASTS; trial++) reaching += lasting[trial] >= steps;
    if (2 * reaching > TRIAL_FORECASTS) break;
  }
  source->info.min_valid_time = rc_source_valid_time(source, RC_MAX(steps, 1));
  return RC_OK;
}

static void note_weak_test(rc_source_info *info, const rc_occupancy *occupancy) {
  if (rc_occupancy_rest_deviation(occupancy) - occupancy->d0 >= info->deviation_tolerance) return;
  rc_append(
      info->note, sizeof info->note, "; ",
      "the record's last rows vary so little, or look so unlike the rest, that an output nearly at "
      "rest can pass the deviation test");
}

static void note_pieces(rc_source *source) {
  const rc_pieces *record = &source->measured.record;
  rc_source_info *info = &source->info;
  rc_append(
      info->note, sizeof info->note, "; ",
      "the record is split at its gaps, and between files, into %d piece%s of %d rows in all, "
      "each with its own washout",
      record->count, record->count > 1 ? "s" : "", record->rows);
  if (record->short_pieces)
    rc_append(info->note, sizeof info->note, "; ",
              "%d more, of %d rows in all, %s too short for training.washout and left out",
              record->short_pieces, record->short_rows, record->short_pieces > 1 ? "are" : "is");
  if (source->protocol.training_steps && source->protocol.training_steps < info->training_steps)
    rc_append(info->note, sizeof info->note, "; ",
              "training.steps is raised to %d, to end after a washout", info->training_steps);
  if (!info->targets && info->truth_steps < info->held_out)
    rc_append(info->note, sizeof info->note, "; ", "valid times end at a gap, after %d steps",
              info->truth_steps);
}

static void note_reading(rc_source *source) {
  rc_source_info *info = &source->info;
  const int rows = source->measured.record.rows;
  snprintf(info->note, sizeof info->note, "%s", source->measured.table->note);
  if (source->measured.record.ages) note_pieces(source);
  if (!source->protocol.training_steps &&
      MOST_AUTOMATIC_STEPS + source->protocol.washout < rows - rows / 4)
    rc_append(info->note, sizeof info->note, "; ",
              "only the first %d of the %d rows are trained on; raise training.steps to use more",
              info->training_steps, rows);
}

static rc_status prepare(rc_source *source) {
  note_reading(source);
  if (source->info.targets) return RC_OK;
  cut_references(source);
  RC_SCOPED(rc_occupancy_release) rc_occupancy occupancy = {0};
  RC_TRY(rc_occupancy_count(&source->references, &source->grid, &occupancy));
  if (isnan(source->info.deviation_tolerance)) RC_TRY(find_tolerance(source, &occupancy));
  note_weak_test(&source->info, &occupancy);
  if (isnan(source->info.min_valid_time)) RC_TRY(find_min_valid_time(source));
  return RC_OK;
}

static rc_grid common_grid(const rc_source *source, const rc_signal *signal) {
  (void)signal;
  return source->grid;
}

const rc_source_kind rc_measured_source = {describe, prepare, sample, common_grid};
