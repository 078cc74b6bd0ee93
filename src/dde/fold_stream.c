#include "dde/fold_stream.h"

#include <math.h>

#include "base/memory.h"
#include "dde/compact.h"
#include "dde/diagonals.h"

typedef struct {
  const rc_group *group;
  rc_matrix_spec matrix;
  rc_dde_check *check;
  rc_fold_sink sink;
} folding;

static rc_status append(folding *job, rc_folded_array array, const void *values, size_t bytes) {
  return job->group->member == 0 ? job->sink.take(job->sink.context, array, values, bytes) : RC_OK;
}

static rc_status write_cyclic(folding *job) {
  const rc_matrix_spec *matrix = &job->matrix;
  const size_t row_bytes = rc_weight_bytes(matrix) * matrix->nodes;
  const int shifts = rc_cyclic_rows(matrix), most = RC_MIN(rc_panel_rows(matrix), shifts);
  const rc_span slots = rc_group_share(job->group, job->group->member, matrix->nodes);
  RC_SCOPED(rc_diagonals_release) rc_diagonals diagonals = {0};
  RC_AUTO char *band = NULL;
  RC_TRY(rc_diagonals_draw(matrix, job->group, &diagonals));
  RC_ALLOCATE(band, row_bytes * most);
  for (int first = 0; first < shifts; first += most) {
    const rc_span rows = {first, RC_MIN(most, shifts - first)};
    for (int row = 0; row < rows.count; row++)
      rc_diagonals_cyclic_row(&diagonals, first + row, band + row * row_bytes);
    rc_dde_check_add_cyclic(job->check, matrix, rows, slots, band);
    RC_TRY(append(job, RC_FOLDED_HEIGHTS, band, rows.count * row_bytes));
  }
  return RC_OK;
}

/* The members get equal areas of what is drawn. */
static int first_row(const folding *job, int member) {
  const double share = (double)member / job->group->size;
  return (int)(job->matrix.nodes * (job->matrix.symmetric ? sqrt(share) : share));
}

/* Within each delay the members' entries follow one another. `start` gets where each delay begins
 * after start[0], and `own` where this member's part of it does. */
static rc_status place_taps(const folding *job, const rc_modulation *taps, int64_t *start,
                            int64_t *own) {
  const size_t delays = 2 * job->matrix.nodes - 1, members = job->group->size;
  RC_AUTO int32_t *counts = NULL;
  RC_ALLOCATE(counts, members * delays);
  for (size_t d = 0; d < delays; d++)
    counts[job->group->member * delays + d] =
        (int32_t)(taps->delay_ptr[d + 1] - taps->delay_ptr[d]);
  job->group->exchange(job->group, counts, (int)members, delays * sizeof *counts);
  for (size_t d = 0; d < delays; d++) {
    start[d + 1] = start[d];
    for (size_t member = 0; member < members; member++) {
      if (member == (size_t)job->group->member) own[d] = start[d + 1];
      start[d + 1] += counts[member * delays + d];
    }
  }
  return RC_OK;
}

/* Each member puts its entries among zeros, so the group's sum holds them all. */
static rc_status write_band(folding *job, const rc_modulation *taps, const int64_t *start,
                            const int64_t *own, int first, int end) {
  const size_t count = start[end] - start[first];
  RC_AUTO double *merged = NULL; /* the heights, then the slots */
  RC_AUTO uint16_t *slots = NULL;
  RC_ALLOCATE(merged, 2 * count);
  RC_ALLOCATE(slots, count);
  for (int d = first; d < end; d++)
    for (int64_t from = taps->delay_ptr[d], to = own[d] - start[first];
         from < taps->delay_ptr[d + 1]; from++, to++) {
      merged[to] = taps->height[from];
      merged[count + to] = taps->slot[from];
    }
  job->group->sum(job->group, merged, 2 * count);
  for (size_t i = 0; i < count; i++) slots[i] = (uint16_t)merged[count + i];
  RC_TRY(append(job, RC_FOLDED_HEIGHTS, merged, count * sizeof *merged));
  return append(job, RC_FOLDED_SLOTS, slots, count * sizeof *slots);
}

static rc_status write_taps(folding *job) {
  enum { BAND = 1 << 20 }; /* entries */
  const int delays = 2 * job->matrix.nodes - 1;
  RC_SCOPED(rc_modulation_release) rc_modulation taps = {0};
  RC_AUTO int64_t *start = NULL, *own = NULL;
  RC_ALLOCATE(start, delays + 1);
  RC_ALLOCATE(own, delays);
  const int top = first_row(job, job->group->member);
  const rc_span rows = {top, first_row(job, job->group->member + 1) - top};
  RC_TRY(rc_taps_fold(&job->matrix, rows, &taps));
  rc_dde_check_add_taps(job->check, &taps);
  start[0] = job->sink.links_before;
  RC_TRY(place_taps(job, &taps, start, own));
  for (int first = 0, end = 1; first < delays; end++) {
    if (end < delays && start[end] - start[first] < BAND) continue;
    RC_TRY(write_band(job, &taps, start, own, first, end));
    first = end;
  }
  return append(job, RC_FOLDED_STARTS, start, (delays + 1) * sizeof *start);
}

rc_status rc_fold_stream(rc_network *network, const rc_matrix_spec *matrix, const double *state,
                         const rc_group *group, rc_fold_sink sink, double *dde_error) {
  RC_SCOPED(rc_dde_check_release) rc_dde_check check = {0};
  RC_TRY(rc_dde_check_begin(network, matrix, state, &check));
  rc_matrix_release(&network->matrix);
  folding job = {group, *matrix, &check, sink};
  RC_TRY(rc_taps_are_smaller(matrix) ? write_taps(&job) : write_cyclic(&job));
  *dde_error = rc_dde_check_error(&check, group);
  return RC_OK;
}
