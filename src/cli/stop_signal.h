/* SIGUSR1 asks a long command to save its work and stop. */
#pragma once

#include <signal.h>

/* Returns a flag that the signal sets. Call it first of all, since an unhandled SIGUSR1 kills. */
const volatile sig_atomic_t *rc_watch_stop_signal(void);
