#pragma once

/* Seconds on a clock that never jumps; only differences mean anything. */
double rc_clock_now(void);

void rc_clock_sleep(double seconds);
