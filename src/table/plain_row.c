#include "table/plain_row.h"

rc_status rc_plain_roles(const rc_table_layout *layout, const int *chosen, int count,
                         bool takes_all, int **roles) {
  const rc_row *model = &layout->model;
  for (int i = 0; i < count; i++)
    if (rc_kind(model, chosen[i]) != RC_CELL_NUMBER) return RC_OK;
  RC_ALLOCATE(*roles, model->count);
  for (int i = 0; i < model->count; i++)
    (*roles)[i] = takes_all || i >= model->filled ? RC_PLAIN_EMPTY : RC_PLAIN_ANY;
  (*roles)[layout->label] = layout->form == RC_NUMBERED ? RC_PLAIN_NUMBER : RC_PLAIN_LABEL;
  for (int i = 0; i < count; i++) (*roles)[chosen[i]] = i;
  return RC_OK;
}

/* Goes to the cell's end, or to a character that might move it. NULL if a quote stays open. */
static const char *pass_text(const char *at, const char *end, char separator) {
  static const bool stops[256] = {
      [0] = 1, ['\n'] = 1, ['\t'] = 1, ['"'] = 1, ['\''] = 1, ['#'] = 1};
  if (*at == '"') {
    const char *close = memchr(at + 1, '"', end - at - 1);
    return close ? close + 1 : NULL;
  }
  while (*at != separator && !stops[(unsigned char)*at]) at++;
  return at;
}

static bool is_usual_label(const rc_table_layout *layout, const char *start, const char *end) {
  char text[64];
  if (*start == '"' && start < end) start++, end--;
  if (end - start >= (ptrdiff_t)sizeof text) return false;
  *(char *)mempcpy(text, start, end - start) = 0;
  const char *label = rc_trim(text);
  return rc_label_has_form(layout, label) && !rc_names_summary(label);
}

bool rc_plain_row_read(const rc_table_layout *layout, const int *roles, const rc_line *line,
                       char mark, double *values) {
  const char separator = layout->separator, *at = line->start;
  if (line->kind != RC_LINE_CONTENT || mark == separator) return false;
  for (int i = 0; i < layout->model.count; i++) {
    if (i && *at++ != separator) return false;
    while (*at == ' ') at++;
    const char *start = at;
    if (roles[i] >= 0)
      at = rc_take_plain_decimal(at, line->end, mark, values + roles[i]);
    else if (roles[i] == RC_PLAIN_NUMBER)
      at = rc_take_plain_decimal(at, line->end, mark ?: '.', &(double){0});
    else if (roles[i] != RC_PLAIN_EMPTY)
      at = pass_text(at, line->end, separator);
    if (!at || (at == start && separator == ' ')) return false;
    if (roles[i] == RC_PLAIN_LABEL && !is_usual_label(layout, start, at)) return false;
  }
  while (*at == ' ') at++;
  return at == line->end;
}
