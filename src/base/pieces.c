#include "base/pieces.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static int next_gap(const rc_table *table, int row, int end) {
  const size_t width = table->columns;
  size_t at = row * width;
  while (at < end * width && isfinite(table->values[at])) at++;
  return (int)(at / width);
}

static rc_status join(const rc_table *table, rc_pieces *pieces) {
  const size_t width = table->columns;
  RC_ALLOCATE(pieces->copy, pieces->rows * width);
  RC_ALLOCATE(pieces->ages, pieces->rows);
  for (const struct rc_piece *each = pieces->pieces; each < pieces->pieces + pieces->count;
       each++) {
    memcpy(pieces->copy + each->rows.first * width, table->values + each->origin * width,
           each->rows.count * width * sizeof(double));
    for (int age = 0; age < each->rows.count; age++) pieces->ages[each->rows.first + age] = age;
  }
  pieces->values = pieces->copy;
  return RC_OK;
}

rc_status rc_pieces_cut(const rc_table *table, rc_span rows, int fewest, rc_pieces *pieces) {
  *pieces = (rc_pieces){.values = table->values + (size_t)rows.first * table->columns};
  RC_ALLOCATE(pieces->pieces, rows.count / fewest + 1);
  for (int row = rows.first, end = row + rows.count; row < end; row++) {
    const int length = next_gap(table, row, end) - row;
    if (length >= RC_MIN(fewest, rows.count)) {
      pieces->pieces[pieces->count++] = (struct rc_piece){{pieces->rows, length}, row};
      pieces->rows += length;
    } else {
      pieces->short_pieces += length > 0;
      pieces->short_rows += length;
    }
    row += length;
  }
  return pieces->rows == rows.count ? RC_OK : join(table, pieces);
}

void rc_pieces_release(rc_pieces *pieces) {
  free(pieces->pieces);
  free(pieces->ages);
  free(pieces->copy);
  *pieces = (rc_pieces){0};
}

struct rc_piece rc_piece_at(const rc_pieces *pieces, int row) {
  const struct rc_piece *piece = pieces->pieces + pieces->count - 1;
  while (piece->rows.first > row) piece--;
  return *piece;
}

int rc_pieces_origin(const rc_pieces *pieces, int row) {
  const struct rc_piece piece = rc_piece_at(pieces, row);
  return piece.origin + row - piece.rows.first;
}
