#pragma once

/* Sorts into rising order, with NaN last. Returns how many are not NaN. */
int rc_sort(double *values, int count);
