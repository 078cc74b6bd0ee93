#include "base/clock.h"

#include <math.h>
#include <time.h>

double rc_clock_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void rc_clock_sleep(double seconds) {
  const struct timespec pause = {(time_t)seconds, (long)(1e9 * fmod(seconds, 1))};
  nanosleep(&pause, NULL);
}
