#include "cli/ensemble/forecast_print.h"

#include <string.h>

#include "base/memory.h"
#include "table/table.h"

static rc_status print_heading(const char *name, const char *suffix) {
  RC_AUTO char *text = NULL;
  RC_ALLOCATE(text, strlen(name) + strlen(suffix) + 1);
  stpcpy(stpcpy(text, name), suffix);
  putchar(',');
  rc_csv_write_text(stdout, text);
  return RC_OK;
}

rc_status rc_print_forecast(const rc_forecast_table *table, const rc_band *band) {
  const bool has_input = table->first_row > 0, has_truth = has_input && table->plan->observed;
  fputs(has_input ? "row" : "step", stdout);
  if (table->times) RC_TRY(print_heading(table->time_name, ""));
  for (int i = 0; i < table->dimension; i++) {
    RC_TRY(print_heading(table->names[i], ""));
    if (table->has_band) RC_TRY(print_heading(table->names[i], "_low"));
    if (table->has_band) RC_TRY(print_heading(table->names[i], "_high"));
    if (has_truth) RC_TRY(print_heading(table->names[i], "_observed"));
  }
  putchar('\n');
  for (size_t t = 0, at = 0; t < rc_forecast_rows(table->plan); t++) {
    printf("%zu", t + (has_input ? table->first_row : 1));
    if (table->times) printf(",%.15g", table->times[t]);
    for (int i = 0; i < table->dimension; i++, at++) {
      printf(",%.15g", band->median[at]);
      if (table->has_band) printf(",%.15g,%.15g", band->low[at], band->high[at]);
      if (has_truth && t < (size_t)table->plan->observed_rows)
        printf(",%.15g", table->plan->observed[at]);
      else if (has_truth)
        putchar(',');
    }
    putchar('\n');
  }
  fflush(stdout); /* so that a terminal shows the notes last */
  return RC_OK;
}

void rc_print_baselines(FILE *stream, double error, const rc_baselines *baselines) {
  fprintf(stream,
          "  on the same rows    %.4g repeating the last row, %.4g a linear autoregression (order "
          "%d)\n",
          baselines->last_row, baselines->linear, baselines->order);
  const bool to_last = error > baselines->last_row, to_linear = error > baselines->linear;
  if (to_last || to_linear)
    fprintf(stream, "  The reservoir loses to %s%s%s.\n", to_last ? "repeating the last row" : "",
            to_last && to_linear ? " and to " : "", to_linear ? "the linear autoregression" : "");
}
