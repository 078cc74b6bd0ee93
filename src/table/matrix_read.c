/* Tells a table from a list of links, and reads the table. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "hdf5/h5.h"
#include "table/matrix_parts.h"
#include "table/matrix_read.h"

enum { WIDEST_LIST = 3 };

static void release_text(rc_matrix_text *in) {
  free(in->head.cells);
  free(in->row.cells);
  free(in->links);
}

bool rc_content_next(rc_line *line) {
  while (rc_line_next(line))
    if (line->kind == RC_LINE_CONTENT) return true;
  return false;
}

rc_status rc_matrix_row(rc_matrix_text *in, const rc_line *line, int width) {
  RC_TRY(rc_row_split(*line, in->separator, &in->row));
  RC_REQUIRE(in->row.count >= width && in->row.filled <= width, RC_BAD_INPUT,
             "line %zu has %d cells, not %d", line->number, in->row.filled, width);
  return RC_OK;
}

rc_status rc_matrix_weight(rc_matrix_text *in, size_t line, int column, double *weight) {
  const char *cell = rc_cell(&in->row, column);
  const char mark = cell[strcspn(cell, ".,")];
  RC_REQUIRE(rc_cell_number(cell, weight), RC_BAD_INPUT,
             "line %zu has '%.60s' in column %d, which is no finite number; a missing link is 0",
             line, cell, column + 1);
  if (!in->mark) in->mark = mark;
  RC_REQUIRE(
      !mark || (mark == in->mark && (mark == '.' || in->separator == ';' ||
                                     !rc_may_be_thousands(cell, strchr(cell, 0), mark))),
      RC_BAD_INPUT,
      "line %zu: the '%c' in '%.60s' may mark thousands; use decimal points and no other marks",
      line, mark, cell);
  return RC_OK;
}

rc_status rc_matrix_add_link(rc_matrix_text *in, rc_link link) {
  if (in->count == in->room) RC_RESIZE(in->links, in->room = 2 * in->room + 1024);
  in->links[in->count++] = link;
  return RC_OK;
}

rc_status rc_matrix_add_name(rc_matrix_text *in, const char *name, size_t *length) {
  RC_RESIZE(in->matrix->names, *length + strlen(name) + 2);
  *length += sprintf(in->matrix->names + *length, "%s%s", *length ? "\n" : "", name);
  return RC_OK;
}

static const char TABLE_NOTE[] = "a table whose row i holds the links into node i";

static rc_status require_square(size_t rows, int columns) {
  RC_REQUIRE(rows == (size_t)columns, RC_BAD_INPUT,
             "it has %zu rows and %d columns; a table is square, and a list of links has the "
             "columns from, to and perhaps weight, or a header that names them",
             rows, columns);
  return RC_OK;
}

/* The nodes' names may stand above the table, before its rows, or both. */
static rc_status parse_table(rc_matrix_text *in) {
  const int width = in->row.filled;
  const bool corner = in->lines == (size_t)width &&
                      (rc_kind(&in->head, 0) <= RC_CELL_WORD || in->head.filled == width - 1) &&
                      (in->head.filled == width || rc_kind(&in->head, 0) <= RC_CELL_WORD ||
                       *in->first.start == '"');
  const bool above = corner || (in->lines == (size_t)width + 1 &&
                                (rc_count_cells(&in->head).words ||
                                 (width > WIDEST_LIST && rc_counts_columns(&in->head, 0))));
  const bool before = corner || (!above && rc_kind(&in->row, 0) == RC_CELL_WORD);
  in->nodes = width - before;
  RC_TRY(require_square(in->lines - above, in->nodes));
  rc_line line = in->first;
  size_t length = 0;
  for (int i = 0; i < in->nodes; i++) {
    if (i || above) rc_content_next(&line);
    RC_TRY(rc_matrix_row(in, &line, width));
    const char *name =
        above ? rc_cell(&in->head, in->head.filled - in->nodes + i) : in->row.cells[0];
    RC_REQUIRE(!before || !strcmp(name, in->row.cells[0]), RC_BAD_INPUT,
               "line %zu is named '%.60s', but its column '%.60s'; rows and columns need one order",
               line.number, in->row.cells[0], name);
    if (above || before) RC_TRY(rc_matrix_add_name(in, name, &length));
    for (int j = 0; j < in->nodes; j++) {
      rc_link link = {.from = j, .to = i, .line = line.number};
      RC_TRY(rc_matrix_weight(in, line.number, before + j, &link.weight));
      if (link.weight != 0) RC_TRY(rc_matrix_add_link(in, link));
    }
  }
  RC_MATRIX_NOTE(in, "", "%s", TABLE_NOTE);
  return RC_OK;
}

static rc_status survey(const char *text, rc_matrix_text *in) {
  rc_line last = {0};
  for (rc_line line = {.start = text}; rc_content_next(&line); last = line)
    if (!in->lines++) in->first = line;
  RC_REQUIRE(in->lines, RC_BAD_INPUT, "it is empty");
  /* Numbers between blanks, or else the first separator that cuts the last line. */
  RC_TRY(rc_row_split(last, in->separator = ' ', &in->row));
  const bool blanks = in->row.filled > 1 && rc_count_cells(&in->row).numbers == in->row.filled;
  for (const char *each = "\t;, ";
       *each && (!blanks || memchr(last.start, '\t', last.end - last.start)); each++) {
    RC_TRY(rc_row_split(last, in->separator = *each, &in->row));
    if (in->row.filled > 1) break;
  }
  RC_REQUIRE(in->row.filled > 1, RC_BAD_INPUT, "line %zu has only one cell; start a note with #",
             last.number);
  /* A title is one cell of several words. */
  for (;; in->lines--, rc_content_next(&in->first)) {
    RC_TRY(rc_row_split(in->first, in->separator, &in->head));
    const char *cell = rc_cell(&in->head, 0);
    if (in->head.filled > 1 || !isalpha((unsigned char)*cell) || !strchr(cell, ' ')) return RC_OK;
  }
}

static rc_status build(rc_matrix_text *in) {
  return rc_own_matrix_build(in->nodes, in->links, in->count, in->matrix);
}

static rc_status mirror(rc_matrix_text *in) {
  for (size_t k = 0, count = in->count; k < count; k++) {
    const rc_link link = in->links[k];
    if (link.from != link.to && link.weight != 0)
      RC_TRY(rc_matrix_add_link(in, (rc_link){link.to, link.from, link.weight, link.line}));
  }
  RC_MATRIX_NOTE(in, ", ", "each link taken both ways");
  return build(in);
}

static rc_status read_list(rc_matrix_text *in, const bool *symmetric) {
  RC_TRY(rc_list_parse(in, false));
  RC_TRY(build(in));
  if (in->matrix->symmetric || rc_own_matrix_mutual_links(in->matrix)) return RC_OK;
  RC_REQUIRE(symmetric, RC_BAD_INPUT,
             "no link is listed in both directions, so the network may be directed or not; set "
             "reservoir.symmetric to false to take each link one way, or to true for both");
  return *symmetric ? mirror(in) : RC_OK;
}

static rc_status read_market(const char *text, rc_matrix_text *in) {
  char form[16] = "", field[16] = "", symmetry[16] = "";
  sscanf(text, "%*s %*s %15s %15s %15s", form, field, symmetry);
  RC_REQUIRE(!strcasecmp(form, "coordinate") && strcasecmp(field, "complex") != 0 &&
                 (!strcasecmp(symmetry, "general") || !strcasecmp(symmetry, "symmetric")),
             RC_BAD_INPUT,
             "a Matrix Market file must be real, in coordinate form, and general or symmetric");
  RC_TRY(rc_list_parse(in, true));
  return strcasecmp(symmetry, "general") ? mirror(in) : build(in);
}

/* Whether a few short lines make sense as a table, or else as a list without weights of 0. */
static bool reads_as(const char *text, bool table) {
  RC_SCOPED(rc_own_matrix_release) rc_own_matrix matrix = {0};
  RC_SCOPED(release_text) rc_matrix_text in = {.matrix = &matrix};
  return survey(text, &in) == RC_OK &&
         (table ? parse_table(&in) : rc_list_parse(&in, false)) == RC_OK && build(&in) == RC_OK &&
         rc_links_count(&matrix.links) == in.count;
}

static rc_status read_text(const char *text, const bool *symmetric, rc_matrix_text *in) {
  RC_TRY(survey(text, in));
  if (!strncasecmp(text, "%%MatrixMarket", 14)) return read_market(text, in);
  if (rc_list_has_header(in)) return read_list(in, symmetric);
  if (in->row.filled <= WIDEST_LIST) {
    if (in->lines > WIDEST_LIST + 1 || !reads_as(text, true)) return read_list(in, symmetric);
    RC_REQUIRE(!reads_as(text, false), RC_BAD_INPUT,
               "it may be a table or a list of links; write it as a list under the header from, "
               "to, weight");
  }
  RC_TRY(parse_table(in));
  return build(in);
}

/* A narrow array goes the way of a text, which knows lists. */
static rc_status read_array(const rc_table *array, const bool *symmetric, rc_matrix_text *in) {
  const int width = array->columns;
  const size_t count = array->rows * width;
  if (width > WIDEST_LIST) {
    RC_TRY(require_square(array->rows, width));
    RC_MATRIX_NOTE(in, "", "%s", TABLE_NOTE);
    return rc_own_matrix_of_table(width, array->values, in->matrix);
  }
  RC_AUTO char *text = NULL;
  RC_ALLOCATE(text, 26 * count + 1);
  for (size_t k = 0, length = 0; k < count; k++)
    length += sprintf(text + length, "%.17g%c", array->values[k], (k + 1) % width ? ' ' : '\n');
  return read_text(text, symmetric, in);
}

static rc_status read_any(const char *path, const bool *symmetric, rc_matrix_text *in) {
  RC_AUTO char *bytes = NULL;
  size_t size = 0;
  if (access(path, F_OK) == 0 && !rc_h5_is_hdf5(path))
    RC_TRY(rc_bytes_read(path, RC_MAX_TABLE_BYTES, &bytes, &size));
  if (bytes && strlen(bytes) == size) {
    rc_text_clean(bytes);
    RC_TRY_IN(read_text(bytes, symmetric, in), path);
    return RC_OK;
  }
  RC_SCOPED(rc_table_release) rc_table array = {0};
  RC_TRY(rc_table_load(path, (rc_table_request){0}, &array));
  RC_TRY_IN(read_array(&array, symmetric, in), path);
  return RC_OK;
}

rc_status rc_matrix_read(const char *path, const bool *symmetric, rc_own_matrix *matrix) {
  RC_SCOPED(release_text) rc_matrix_text in = {.matrix = matrix};
  RC_TRY(read_any(path, symmetric, &in));
  RC_TRY_IN(rc_own_matrix_find_radius(matrix), path);
  return RC_OK;
}
