#include "cli/stop_signal.h"

#include <stddef.h>

static volatile sig_atomic_t asked_to_stop;

static void note_signal(int number) {
  (void)number;
  asked_to_stop = 1;
}

const volatile sig_atomic_t *rc_watch_stop_signal(void) {
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = note_signal, .sa_flags = SA_RESTART}, NULL);
  return &asked_to_stop;
}
