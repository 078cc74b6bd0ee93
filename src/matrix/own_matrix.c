#include "matrix/own_matrix.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/fingerprint.h"
#include "base/memory.h"
#include "matrix/radius.h"

static int by_place(const void *a, const void *b) {
  const rc_link *left = a, *right = b;
  if (left->to != right->to) return left->to - right->to;
  if (left->from != right->from) return left->from - right->from;
  return (left->line > right->line) - (left->line < right->line);
}

static int by_column(const void *a, const void *b) {
  return *(const uint16_t *)a - *(const uint16_t *)b;
}

static double weight_at(const rc_links *links, int row, uint16_t column) {
  const uint16_t *found =
      bsearch(&column, links->columns + links->start[row],
              links->start[row + 1] - links->start[row], sizeof column, by_column);
  return found ? links->weights[found - links->columns] : 0;
}

static void describe(rc_own_matrix *matrix) {
  const rc_links *links = &matrix->links;
  uint64_t hash = rc_fingerprint_join(RC_FINGERPRINT_START, links->rows);
  matrix->symmetric = matrix->fits_int8 = true;
  for (int i = 0; i < links->rows; i++)
    for (size_t k = links->start[i]; k < links->start[i + 1]; k++) {
      const double weight = links->weights[k];
      matrix->symmetric = matrix->symmetric && weight == weight_at(links, links->columns[k], i);
      matrix->fits_int8 &= fabs(weight) <= INT8_MAX && weight == rint(weight);
      hash = rc_fingerprint_join(hash, (uint64_t)i * RC_MAX_NODES + links->columns[k]);
      hash = rc_fingerprint_add(hash, &weight, sizeof weight);
    }
  matrix->fingerprint = hash;
}

rc_status rc_own_matrix_build(int nodes, rc_link *list, size_t count, rc_own_matrix *matrix) {
  RC_REQUIRE(nodes >= 2 && nodes <= RC_MAX_NODES, RC_BAD_INPUT,
             "a reservoir has 2 to %d nodes, not %d", RC_MAX_NODES, nodes);
  for (const rc_link *link = list; link < list + count; link++)
    RC_REQUIRE(RC_MIN(link->from, link->to) >= 0 && RC_MAX(link->from, link->to) < nodes &&
                   isfinite(link->weight),
               RC_BAD_INPUT, "the link on line %zu has no place among %d nodes", link->line, nodes);
  if (count) qsort(list, count, sizeof *list, by_place);
  rc_links *links = &matrix->links;
  rc_links_release(links);
  RC_TRY(rc_links_allocate(nodes, count, links));
  for (size_t k = 0, kept = 0; links->rows < nodes; links->start[++links->rows] = kept)
    for (; k < count && list[k].to == links->rows; k++) {
      RC_REQUIRE(k == 0 || list[k - 1].to != list[k].to || list[k - 1].from != list[k].from,
                 RC_BAD_INPUT,
                 "lines %zu and %zu list the same link; list it once, with its whole weight",
                 list[k - 1].line, list[k].line);
      links->columns[kept] = (uint16_t)list[k].from;
      links->weights[kept] = list[k].weight;
      kept += list[k].weight != 0;
    }
  describe(matrix);
  return RC_OK;
}

rc_status rc_own_matrix_of_table(int nodes, const double *weights, rc_own_matrix *matrix) {
  const size_t n = nodes;
  size_t count = 0;
  for (size_t k = 0; k < n * n; k++) count += weights[k] != 0;
  RC_AUTO rc_link *list = NULL;
  RC_ALLOCATE(list, count);
  for (size_t k = 0, listed = 0; k < n * n; k++)
    if (weights[k] != 0)
      list[listed++] = (rc_link){(int)(k % n), (int)(k / n), weights[k], k / n + 1};
  return rc_own_matrix_build(nodes, list, count, matrix);
}

size_t rc_own_matrix_mutual_links(const rc_own_matrix *matrix) {
  const rc_links *links = &matrix->links;
  size_t count = 0;
  for (int i = 0; i < links->rows; i++)
    for (size_t k = links->start[i]; k < links->start[i + 1]; k++)
      count += links->columns[k] != i && weight_at(links, links->columns[k], i) != 0;
  return count;
}

rc_status rc_own_matrix_find_radius(rc_own_matrix *matrix) {
  const rc_links *links = &matrix->links;
  const size_t count = rc_links_count(&matrix->links);
  RC_SCOPED(rc_links_release) rc_links copy = {0};
  RC_TRY(rc_links_allocate(links->rows, count, &copy));
  copy.rows = links->rows;
  memcpy(copy.start, links->start, (links->rows + 1) * sizeof *copy.start);
  memcpy(copy.columns, links->columns, count * sizeof *copy.columns);
  memcpy(copy.weights, links->weights, count * sizeof *copy.weights);
  const rc_radius_problem problem = {.tolerance = 1e-6,
                                     .poll_every = INT32_MAX,
                                     .start = rc_random_stream(0, 0, RC_DRAW_RADIUS, 0),
                                     .group = rc_group_alone()};
  RC_TRY(rc_radius_of_links(problem, &copy, matrix->symmetric, &matrix->radius));
  if (matrix->fits_int8 && matrix->radius < 0.99) matrix->radius = 0; /* see rc_matrix_radius */
  return RC_OK;
}

void rc_own_matrix_release(rc_own_matrix *matrix) {
  rc_links_release(&matrix->links);
  free(matrix->names);
  *matrix = (rc_own_matrix){0};
}
