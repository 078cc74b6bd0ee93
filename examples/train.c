/* Trains a reservoir on the Henon map, and prints its forecast beside the truth. */
#include <rc/rc.h>
#include <stdio.h>

enum { ROWS = 2000, STEPS = 10 };

int main(void) {
  double x[ROWS + STEPS] = {0}, forecast[STEPS];
  for (int t = 2; t < ROWS + STEPS; t++) x[t] = 1 - 1.4 * x[t - 1] * x[t - 1] + 0.3 * x[t - 2];

  const char *settings[] = {"reservoir.nodes=200", "reservoir.spectral_radius=0.3",
                            "reservoir.bias=1", "training.noise=0", NULL};
  rc_reservoir *reservoir = NULL;
  rc_status status = rc_reservoir_train(settings, x, ROWS, 1, NULL, 0, NULL, &reservoir);
  if (!status) status = rc_reservoir_forecast(reservoir, STEPS, forecast, NULL, NULL);
  for (int t = 0; !status && t < STEPS; t++) printf("% .6f % .6f\n", forecast[t], x[ROWS + t]);
  if (status) fprintf(stderr, "train: %s\n", rc_error_message());
  rc_reservoir_free(reservoir);
  return status;
}
