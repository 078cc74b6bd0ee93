/* Labelled examples from a table. */
#include "rc/dde_examples.h"

#include <stdlib.h>
#include <string.h>

#include "rc/memory.h"
#include "rc/table.h"

/* -1 if there is no such column. */
static int find_column(const rc_table *table, const char *name) {
  for (int c = 0; table->names && c < table->columns; c++)
    if (!strcmp(table->names[c], name)) return c;
  char *end;
  const long number = strtol(name, &end, 10);
  return !*end && number >= 1 && number <= table->columns ? (int)number - 1 : -1;
}

rc_status rc_examples_read_table(const char *path, const char *columns, const char *label,
                                 rc_examples *examples) {
  RC_SCOPED(rc_table_release) rc_table table = {0};
  RC_TRY(rc_table_read(path, columns, &table));
  RC_REQUIRE(table.columns > 1, RC_BAD_INPUT, "%s needs a column of inputs and one of labels",
             path);
  RC_REQUIRE(table.rows <= RC_DDE_MAX_EXAMPLES, RC_BAD_INPUT,
             "%s holds more than the limit of %d examples", path, RC_DDE_MAX_EXAMPLES);
  int labels = find_column(&table, label ? label : "label");
  RC_REQUIRE(labels >= 0 || !label, RC_BAD_INPUT, "%s has no column '%s' to take the labels from",
             path, label);
  if (labels < 0) labels = table.columns - 1;
  examples->count = (int)table.rows;
  examples->inputs = table.columns - 1;
  RC_ALLOCATE(examples->labels, table.rows);
  const double *cell = table.values;
  double *kept = examples->values = table.values;
  table.values = NULL;
  for (int k = 0; k < examples->count; k++)
    for (int c = 0; c < table.columns; c++)
      *(c == labels ? &examples->labels[k] : kept++) = *cell++;
  return RC_OK;
}
