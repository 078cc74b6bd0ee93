/* The classical method of order 4. It is always inlined, so that a caller with a known field and
 * size keeps the orbit in registers. */
#pragma once

typedef void rc_slopes(const void *context, const double *x, double time, double *slopes);

/* One step of `h` from `time`. `work` has room for 3 * size values. */
__attribute__((always_inline)) static inline void rc_runge_kutta(rc_slopes *evaluate,
                                                                 const void *context, int size,
                                                                 double time, double h, double *x,
                                                                 double *work) {
  double *trial = work, *slope = trial + size, *sum = slope + size;
  evaluate(context, x, time, sum);
  for (int i = 0; i < size; i++) trial[i] = x[i] + h / 2 * sum[i];
  for (int stage = 2; stage <= 3; stage++) {
    const double reach = stage == 2 ? h / 2 : h;
    evaluate(context, trial, time + h / 2, slope);
    for (int i = 0; i < size; i++) {
      sum[i] += 2 * slope[i];
      trial[i] = x[i] + reach * slope[i];
    }
  }
  evaluate(context, trial, time + h, slope);
  for (int i = 0; i < size; i++) x[i] += h / 6 * (sum[i] + slope[i]);
}
