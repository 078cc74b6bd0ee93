/* A study from its plan to its result file, on all ranks. Every call is collective. */
#pragma once

#include "base/output.h"
#include "ensemble/farm.h"
#include "replica/plan.h"

typedef struct {
  int64_t replicas, wanted_replicas;
  int64_t attempts, accepted; /* all that are known, from earlier runs too */
  int64_t new_attempts;       /* of this run */
  int64_t without_controls;   /* finished earlier, but to be given the controls that they lack */
  double remaining_attempts;  /* expected */
  int families_done, families;
} rc_progress;

typedef struct {
  void (*call)(void *context, const rc_progress *progress, bool last);
  void *context;
} rc_watcher;

/* Computes the attempts that the journals' index lacks, into new journals in its folder. Rank 0
 * tells the watcher a few times a second. */
rc_status rc_ensemble_compute(rc_world *world, const rc_plan *plan, rc_journal_index *journals,
                              rc_stop stop, rc_watcher watcher);

rc_status rc_ensemble_scan_again(rc_world *world, rc_journal_index *journals);

/* Scans the journals' index again, writes the result from it and commits it. */
rc_status rc_ensemble_publish(rc_world *world, const rc_plan *plan, rc_journal_index *journals,
                              rc_stop stop, rc_output *output);

/* Refuses, together, a study that cannot fit a node's memory, and says what would fit. */
rc_status rc_ensemble_check_memory(rc_world *world, const rc_plan *plan);
/* Refuses a study that cannot fit the disk of `journals->folder`. Not collective. */
rc_status rc_ensemble_check_disk(const rc_plan *plan, const rc_journal_index *journals);
