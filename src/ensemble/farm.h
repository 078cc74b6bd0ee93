/* Rank 0 hands out tickets on demand, and works on some itself. It serves the others whenever its
 * own work polls, so there are no threads and no rank is set aside. */
#pragma once

#include <signal.h>

#include "ensemble/world.h"

typedef struct {
  int32_t batch, number;
} rc_ticket;

typedef struct {
  rc_ticket ticket;
  int32_t outcome; /* the job's own meaning, as is `value` */
  double value;
} rc_report;

/* When to stop early. */
typedef struct {
  const volatile sig_atomic_t *signalled; /* on any rank; may be NULL */
  double deadline;                        /* by rank 0's rc_clock_now; 0 for none */
  const char *file;                       /* once it exists; may be NULL */
} rc_stop;

/* Rank 0 may ask as often as it likes; the file is looked for a few times a second. */
bool rc_stop_has_come(const rc_stop *stop);

typedef struct {
  void *context;
  rc_stop stop;
  /* On all members of a group. The poll gives RC_STOPPED once the ticket is cancelled. */
  rc_status (*work)(void *context, const rc_poll *poll, rc_report *report);

  /* The rest runs on rank 0. `next` gives a ticket only if it would want `ahead` more after it:
   * a busy group gets a spare one, unless another might then be left idle. */
  rc_status (*next)(void *context, int ahead, rc_ticket *ticket, bool *found);
  rc_status (*receive)(void *context, const rc_report *report);
  bool (*wanted)(void *context, rc_ticket ticket); /* else it is cancelled; may be NULL */
  void (*tick)(void *context);                     /* often, for progress; may be NULL */
} rc_job;

/* Runs until there is no ticket to give and none is out; RC_STOPPED, together, if it was told to
 * stop before that. Collective. */
rc_status rc_farm_run(rc_world *world, const rc_job *job);
