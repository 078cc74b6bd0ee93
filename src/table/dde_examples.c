/* Labelled examples from a table. */
#include "table/dde_examples.h"

#include <string.h>

#include "base/text.h"
#include "hdf5/h5.h"
#include "table/table.h"

static rc_status join_input_names(const rc_table *table, int labels, char **names) {
  size_t size = 0;
  for (int c = 0; c < table->columns; c++) size += strlen(table->names[c]) + 1;
  RC_ALLOCATE(*names, size);
  for (int c = 0; c < table->columns; c++)
    if (c != labels) rc_append(*names, size, ",", "%s", table->names[c]);
  return RC_OK;
}

rc_status rc_examples_check_names(const rc_examples *examples, const char *model) {
  RC_H5 hid_t file = 0;
  RC_AUTO char *trained = NULL;
  RC_TRY(rc_h5_open(model, &file));
  if (!examples->names || !rc_h5_exists(file, "input_names")) return RC_OK;
  RC_TRY(rc_h5_read_text(file, "input_names", &trained));
  RC_REQUIRE(
      !strcasecmp(trained, examples->names), RC_BAD_INPUT,
      "%s was trained on the columns %.500s, not %.500s; put them in that order with --columns",
      model, trained, examples->names);
  return RC_OK;
}

rc_status rc_examples_read_table(const char *path, const char *columns, const char *label,
                                 rc_examples *examples) {
  RC_SCOPED(rc_table_release) rc_table table = {0};
  RC_TRY(rc_table_read(path, columns, &table));
  RC_REQUIRE(table.columns > 1, RC_BAD_INPUT, "%s needs a column of inputs and one of labels",
             path);
  RC_REQUIRE(table.rows <= RC_DDE_MAX_EXAMPLES, RC_BAD_INPUT,
             "%s holds more than the limit of %d examples", path, RC_DDE_MAX_EXAMPLES);
  RC_AUTO int *chosen = NULL;
  int count;
  RC_ALLOCATE(chosen, table.columns);
  const bool found = !rc_choose_columns(label ? label : "label", (const char *const *)table.names,
                                        table.columns, chosen, &count) &&
                     count == 1;
  RC_REQUIRE(found || !label, RC_BAD_INPUT, "%s has no column '%s' to take the labels from", path,
             label);
  const int labels = found ? *chosen : table.columns - 1;
  if (table.names) RC_TRY(join_input_names(&table, labels, &examples->names));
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
