/* closed_loop RESULT.h5: lets the first network of a result run on its own outputs. */
#include <rc/rc.h>
#include <stdio.h>

int main(int argc, char **argv) {
  rc_result *result = NULL;
  rc_reservoir *reservoir = NULL;
  double row[512]; /* the most components that a signal can have */
  rc_status status = rc_result_load(argc == 2 ? argv[1] : NULL, &result);
  if (!status) status = rc_result_reservoir(result, 0, NULL, 0, &reservoir);
  for (int step = 0; !status && step < 20; step++) {
    status = rc_reservoir_forecast(reservoir, 1, row, NULL, NULL);
    for (int i = 0; i < rc_reservoir_outputs(reservoir); i++) printf(" %.9g", row[i]);
    putchar('\n');
  }
  if (status) fprintf(stderr, "closed_loop: %s\n", rc_error_message());
  rc_reservoir_free(reservoir);
  rc_result_free(result);
  return status;
}
