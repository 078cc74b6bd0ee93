/* The user's choice of columns, by name or number. */
#include <stdlib.h>
#include <string.h>

#include "rc/memory.h"
#include "rc/text.h"
#include "store/table_parts.h"

static rc_status refuse_name(const char *name, const rc_row *names) {
  RC_REQUIRE(names, RC_BAD_INPUT,
             "there is no header, so no column '%.60s'; choose columns by number, from 1", name);
  rc_suggestion guess = {.word = name};
  for (int i = 0; i < names->count; i++) {
    char candidate[64];
    snprintf(candidate, sizeof candidate, "%.*s", RC_SHOWN(names->cells[i]));
    rc_suggest(&guess, candidate, candidate);
  }
  return RC_FAIL(RC_BAD_INPUT, "there is no column '%.60s'; did you mean '%s'?", name,
                 guess.nearest);
}

/* Letter case counts only where it tells two columns apart. */
static rc_status find_name(const char *name, const rc_row *names, int *column) {
  for (int any_case = 0; names && any_case < 2; any_case++) {
    *column = -1;
    for (int i = 0; i < names->count; i++) {
      const rc_piece cell = names->cells[i];
      if (!rc_cell_is(cell, name) || (!any_case && strncmp(cell.start, name, strlen(name)) != 0))
        continue;
      RC_REQUIRE(*column < 0, RC_BAD_INPUT,
                 "columns %d and %d are both named '%.60s'; choose by number", *column + 1, i + 1,
                 name);
      *column = i;
    }
    if (*column >= 0) return RC_OK;
  }
  return refuse_name(name, names);
}

static rc_status find_column(rc_piece wanted, const rc_row *names, int width, int *column) {
  RC_AUTO char *name = NULL;
  RC_ALLOCATE(name, wanted.end - wanted.start + 1);
  memcpy(name, wanted.start, wanted.end - wanted.start);
  RC_REQUIRE(*name, RC_BAD_INPUT, "the list of columns has an empty entry");
  if (name[strspn(name, "0123456789")]) return find_name(name, names, column);
  const long number = strtol(name, NULL, 10);
  RC_REQUIRE(number >= 1 && number <= width, RC_BAD_INPUT,
             "there is no column %.60s; the columns are 1 to %d", name, width);
  *column = (int)number - 1;
  return RC_OK;
}

rc_status rc_selection_parse(const char *wanted, const rc_row *names, int width,
                             rc_selection *selection) {
  RC_SCOPED(rc_row_release) rc_row list = {0};
  RC_AUTO bool *taken = NULL;
  RC_TRY(rc_row_split((rc_piece){wanted, wanted + strlen(wanted)}, ',', &list));
  rc_selection_release(selection);
  selection->count = RC_MAX(list.filled, 1);
  RC_ALLOCATE(selection->columns, selection->count);
  RC_ALLOCATE(taken, width);
  for (int i = 0; i < selection->count; i++) {
    int *column = &selection->columns[i];
    RC_TRY(find_column(list.cells[i], names, width, column));
    RC_REQUIRE(!taken[*column], RC_BAD_INPUT, "column %d is chosen twice", *column + 1);
    taken[*column] = true;
  }
  return RC_OK;
}

void rc_selection_release(rc_selection *selection) {
  free(selection->columns);
  *selection = (rc_selection){0};
}
