/* The layout of a text table. Its model is the commonest kind of line with numbers, the block
 * starts at the first line like the model, and the header is the last line of names above that. */
#include "table/table_parts.h"

enum { SAMPLE_LINES = 128, MOST_PREAMBLE_ROWS = 5 };

typedef struct {
  const char *text, *columns, *names; /* `names` is `columns`, unless those are only numbers */
  rc_line lines[SAMPLE_LINES]; /* from all over, so that no preamble or footer outweighs the rows */
  int count, rows;             /* of these lines, and of those as wide as the model */
  rc_row row;
} survey;

static void take_sample(survey *file) {
  size_t seen = 0, stride = 1;
  for (rc_line line = {.start = file->text}; rc_line_next(&line);) {
    if (line.kind != RC_LINE_CONTENT || seen++ & (stride - 1)) continue;
    file->lines[file->count++] = line;
    if (file->count < SAMPLE_LINES) continue;
    file->count /= 2;
    stride *= 2;
    for (size_t i = 0; i < SAMPLE_LINES / 2; i++) file->lines[i] = file->lines[2 * i];
  }
}

/* Twice the runs of digits, of which a date has three, and 1 more if a letter leads. */
static int form_of(const char *cell) {
  int runs = 0;
  for (const char *at = cell; *at && runs < 3; at++)
    runs += rc_is_digit(*at) && !rc_is_digit(at[1]);
  return runs ? 2 * runs + !!isalpha((unsigned char)*cell) : 0;
}

/* Of equally common kinds of line, the last with most numbers and fewest words is the model. */
static rc_status find_model(survey *file, rc_table_layout *layout) {
  rc_cell_counts has[SAMPLE_LINES] = {0};
  int forms[SAMPLE_LINES], most = 0, best = 0;
  for (int i = 0; i < file->count; i++) {
    RC_TRY(rc_row_split(file->lines[i], layout->separator, &file->row));
    has[i] = rc_count_cells(&file->row);
    forms[i] = rc_kind(&file->row, 0) < RC_CELL_GROUPED ? form_of(rc_cell(&file->row, 0)) : -1;
    int alike = 0;
    for (int j = 0; has[i].numbers && j <= i; j++)
      alike += forms[i] == forms[j] && !memcmp(has + i, has + j, sizeof *has);
    const bool is_plainer = has[i].numbers - has[i].words >= has[best].numbers - has[best].words;
    if (alike + is_plainer > most) most = alike, best = i;
  }
  layout->has = has[best];
  file->rows = 0;
  for (int i = 0; i < file->count; i++)
    file->rows +=
        has[i].numbers && (has[i].width == has[best].width || has[i].cells == has[best].cells);
  return rc_row_split(file->lines[best], layout->separator, &layout->model);
}

bool rc_label_has_form(const rc_table_layout *layout, const char *label) {
  return !layout->form || form_of(label) == layout->form;
}

bool rc_label_fits(const rc_table_layout *layout, const rc_row *row) {
  const char *label = rc_cell(row, layout->label);
  if (layout->form != RC_NUMBERED) return rc_label_has_form(layout, label);
  if (!label[strspn(label, "0123456789.")]) return *label || !layout->is_ordered;
  const rc_cell_kind kind = rc_kind(row, layout->label);
  return kind != RC_CELL_WORD && kind != RC_CELL_MISTYPED;
}

bool rc_resembles_row(const rc_table_layout *layout, const rc_row *row) {
  const rc_cell_counts has = rc_count_cells(row), usual = layout->has;
  if (layout->form > 0)
    return rc_label_fits(layout, row) && (row->count >= usual.width || has.words <= usual.words);
  if (!layout->form) return row->count >= usual.width && (has.values || row->filled <= usual.width);
  return rc_kind(row, layout->label) != RC_CELL_WORD && has.words <= has.values + usual.words;
}

/* Rows are labelled by their date, or else their first cell, unless its form varies among them. */
static rc_status find_labels(survey *file, rc_table_layout *layout) {
  const rc_row *model = &layout->model, *row = &file->row;
  while (!rc_kind(model, layout->label)) layout->label++;
  for (int i = model->filled; i--;)
    if (form_of(model->cells[i]) >= RC_DATED && rc_kind(model, i) < RC_CELL_GROUPED)
      layout->label = i;
  const bool is_numbered = rc_kind(model, layout->label) >= RC_CELL_GROUPED;
  layout->form = is_numbered ? RC_NUMBERED : form_of(model->cells[layout->label]);
  bool rises = false, falls = false, varies = false;
  double last = NAN, value = 0;
  for (int i = 0; i < file->count; i++) {
    RC_TRY(rc_row_split(file->lines[i], layout->separator, &file->row));
    if (rc_kind(row, layout->has.width - 1) < RC_CELL_GROUPED) continue;
    const char *label = row->cells[layout->label];
    const bool fits = is_numbered ? rc_cell_number(label, &value) : rc_label_fits(layout, row);
    varies |= !fits && (!isnan(last) || form_of(label));
    if (!fits) continue;
    if (varies && !is_numbered && layout->form < RC_DATED) layout->form = 0;
    rises |= value > last;
    falls |= value < last;
    last = value;
  }
  layout->is_ordered = !rises || !falls;
  return RC_OK;
}

typedef enum { TITLE, HEADER, CHOSEN_NAMES, FAULTY_ROW, SOUND_ROW } role;

static role role_of(const rc_table_layout *layout, rc_line line, const rc_row *row,
                    const char *names) {
  const rc_cell_counts has = rc_count_cells(row), usual = layout->has;
  const rc_line header = layout->header;
  const bool fits = rc_label_fits(layout, row), has_header = header.kind == RC_LINE_CONTENT;
  bool is_sound = fits && (layout->form || row->filled <= layout->model.filled) &&
                  (*layout->model.cells[0] || rc_kind(row, 0) != RC_CELL_WORD);
  for (int i = 0; is_sound && i < usual.width; i++)
    is_sound = rc_kind(&layout->model, i) < RC_CELL_GROUPED || rc_kind(row, i) >= RC_CELL_GROUPED;
  if (is_sound) return SOUND_ROW;
  /* Among blanks, a name more than there are columns may be a name of two words. */
  const bool spans = rc_kind(row, usual.width - 1) &&
                     (layout->separator != ' ' || row->filled == layout->model.filled);
  RC_AUTO int *chosen = spans && names ? rc_allocate(row->count, sizeof *chosen) : NULL;
  if (chosen &&
      !rc_choose_columns(names, (const char *const *)row->cells, row->count, chosen, &(int){0}))
    return CHOSEN_NAMES;
  if (spans && rc_counts_columns(row, 1) && (!rc_kind(row, 0) || !fits)) return HEADER;
  if (layout->form > 0 && fits && !has.words) return FAULTY_ROW;
  bool gives_units = spans && strchr("([", *row->cells[usual.width - 1]);
  for (int i = 0; i < row->filled; i++) gives_units |= !strcmp(row->cells[i], "-");
  if (header.number && (has_header || names) && !has.numbers && gives_units) return TITLE;
  if (!spans || has.numbers || has.words <= usual.words + (has.values > 0))
    return rc_resembles_row(layout, row) ? FAULTY_ROW : TITLE;
  /* Words below a header, with no date or number to show that they are no faulty row. */
  const bool is_doubtful =
      has_header && header.number + 1 == line.number &&
      (layout->model.filled > 1 ? !layout->form && (layout->separator != ' ' || usual.numbers == 1)
                                : (!names || form_of(row->cells[0])) &&
                                      !memchr(header.start, ' ', header.end - header.start));
  return is_doubtful ? FAULTY_ROW : HEADER;
}

/* Goes down to the first sound row, or, if `names` are wanted, to the first below those. */
static rc_status find_header(survey *file, const char *names, rc_table_layout *layout) {
  rc_line line = {.start = file->text}, above = {0};
  layout->header = layout->first = above;
  bool is_named = false;
  for (int passed = 0; passed <= MOST_PREAMBLE_ROWS && rc_line_next(&line);) {
    if (line.kind == RC_LINE_BLANK) continue;
    const bool is_comment = line.kind == RC_LINE_COMMENT; /* NumPy writes its header so */
    rc_line bare = line;
    if (is_comment) bare.start += strspn(line.start, " \t#%");
    RC_TRY(rc_row_split(bare, layout->separator, &file->row));
    const role found = role_of(layout, line, &file->row, names);
    const bool has_header = is_named || layout->header.kind == RC_LINE_CONTENT;
    if (is_comment && found != CHOSEN_NAMES && (has_header || layout->first.number)) continue;
    if (found >= FAULTY_ROW && !is_comment) {
      if (!layout->first.number) layout->first = line, layout->above = above;
      if (found == SOUND_ROW && (!names || is_named)) return RC_OK;
      passed += found == SOUND_ROW;
    } else if (found == CHOSEN_NAMES || (found == HEADER ? !is_named : !has_header)) {
      layout->header = found == HEADER || found == CHOSEN_NAMES ? bare : (rc_line){0};
      layout->first.number = 0;
      is_named = found == CHOSEN_NAMES;
    }
    if (!is_comment) above = line;
  }
  return names && !(is_named && layout->first.number) ? find_header(file, NULL, layout) : RC_OK;
}

static rc_status lay_out(survey *file, char separator, rc_table_layout *layout) {
  *layout = (rc_table_layout){.separator = separator, .model = layout->model};
  RC_TRY(find_model(file, layout));
  if (!file->rows) return RC_OK;
  RC_TRY(find_labels(file, layout));
  return find_header(file, file->names, layout);
}

static bool has_comma(rc_line line) {
  return memchr(line.start, ',', line.end - line.start);
}

/* Rows like 1,5 are one column if some are like 1,05 or 1, and two if the first number counts. */
static rc_status tell_commas(survey *file, rc_table_layout *layout) {
  RC_TRY(lay_out(file, ';', layout));
  const bool names_two = layout->header.number && has_comma(layout->header);
  bool padded = false, bare = !names_two && (layout->header.kind == RC_LINE_CONTENT || file->names);
  long start = 0, last = 0, rows = 0, trend = 0, slow = 0;
  for (const rc_line *line = file->lines; line < file->lines + file->count; line++) {
    char *end;
    const long whole = strtol(line->start, &end, 10);
    if (line->number < layout->first.number || end == line->start) continue;
    bare |= end == line->end;
    padded |= !names_two && end[0] == ',' && end[1] == '0' && rc_is_digit(end[2]);
    if (!rows++) start = last = whole;
    trend += (whole > last) - (whole < last);
    slow |= rows > 1 && fabs((double)whole - last) <= line->number - line[-1].number;
    last = whole;
  }
  const bool counts = labs(trend) == rows - 1 && RC_MIN(start, last) >= 0 && (start <= 1 || slow);
  RC_REQUIRE(padded || bare != counts, RC_BAD_INPUT,
             "'%.*s' may be two columns, or one number with a decimal comma; add a header that "
             "names each column",
             RC_SHOWN(layout->first));
  return padded || bare ? RC_OK : lay_out(file, ',', layout);
}

/* The first of semicolon, tab, comma, blanks and none that gives nearly as many rows as any. Commas
 * and blanks that might lie within numbers need a header to vouch for them. */
static rc_status choose_separator(survey *file, rc_table_layout *layout) {
  enum { SEMICOLON, TAB, COMMA, BLANKS, NONE, CHOICES };
  static const char separators[] = ";\t, ;";
  int rows[CHOICES], most = 1, chosen = COMMA;
  bool is_headed[CHOICES], has_commas[CHOICES] = {0};
  const rc_row *model = &layout->model;
  for (int i = 0; i < CHOICES; i++) {
    RC_TRY(lay_out(file, separators[i], layout));
    const bool pads_commas = !strcmp(strrchr(rc_cell(model, 0), ',') ?: "", ",");
    rows[i] = (model->count == 1) == (i == NONE) && !pads_commas ? file->rows : 0;
    most = RC_MAX(most, file->rows);
    const rc_line last =
        layout->above.number > layout->header.number ? layout->above : layout->header;
    const bool is_close = file->names || last.number + 1 == layout->first.number;
    is_headed[i] = layout->header.number && (i != COMMA || (is_close && has_comma(last)));
    for (int j = 0; j < model->filled; j++)
      has_commas[i] |= strchr(model->cells[j], ',') && rc_kind(model, j) == RC_CELL_NUMBER;
  }
  const int enough = (2 * most + 2) / 3;
  for (int i = CHOICES; i--;)
    if (rows[i] >= enough) chosen = i;
  if (chosen < COMMA || is_headed[chosen]) return lay_out(file, separators[chosen], layout);
  const bool wants_two = file->columns && !file->names && strpbrk(file->columns, ",2");
  const bool may_be_one = rows[NONE] >= enough && !wants_two;
  if (chosen == COMMA && may_be_one && has_commas[NONE]) return tell_commas(file, layout);
  if (may_be_one && is_headed[NONE] && !is_headed[BLANKS]) return RC_OK; /* as it was last tried */
  if (rows[BLANKS] < enough || !has_commas[BLANKS])
    return lay_out(file, separators[chosen], layout);
  RC_TRY(lay_out(file, ' ', layout));
  /* Two words above `Jan 1990,112` may be a title. */
  const bool is_vouched =
      is_headed[BLANKS] && (file->names || !rc_matches(layout->first.start, RC_IS_DATED));
  RC_REQUIRE(chosen == BLANKS || is_vouched || layout->has.numbers == model->filled, RC_BAD_INPUT,
             "the commas in '%.*s' may be separators or decimal commas; add a header that names "
             "each column, and choose by name",
             RC_SHOWN(layout->first));
  return RC_OK;
}

rc_status rc_table_layout_find(const char *path, const char *text, const char *columns,
                               rc_table_layout *layout) {
  const char *names = columns && columns[strspn(columns, "0123456789, ")] ? columns : NULL;
  survey file = {.text = text, .columns = columns, .names = names};
  take_sample(&file);
  RC_REQUIRE(file.count, RC_BAD_INPUT, "%s is empty: it has no rows of numbers", path);
  const rc_status status = choose_separator(&file, layout);
  free(file.row.cells);
  RC_REQUIRE(status == RC_OK, status, "%s:%zu: %s", path, RC_MAX(layout->first.number, 1),
             rc_error_message());
  RC_REQUIRE(layout->first.number, RC_BAD_INPUT,
             "%s has no rows of numbers, but lines such as '%.*s'; cells are separated by commas, "
             "semicolons, tabs or spaces",
             path, RC_SHOWN(file.lines[file.count / 2]));
  return RC_OK;
}
