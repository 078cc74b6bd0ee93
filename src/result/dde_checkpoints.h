/* The unfinished training of a classifier, in the workspace of its model's file. */
#pragma once

#include <signal.h>

#include "dde/train.h"
#include "journal/journal.h"
#include "journal/workspace.h"

typedef struct {
  rc_workspace workspace;
  const volatile sig_atomic_t *asked_to_stop; /* then the training saves, and gives RC_STOPPED */
  uint64_t examples, fingerprint;             /* of the examples, and of them with the options */
  rc_journal_index journals;                  /* of earlier runs */
  int last_run; /* each checkpoint is a journal of one record, numbered like a run */
  double start, due;
} rc_dde_checkpoints;

/* Makes the claimed workspace this training's. Without `force`, refuses other work that is there.
 */
rc_status rc_dde_checkpoints_adopt(rc_dde_checkpoints *self, const rc_dde_recipe *recipe,
                                   const rc_examples *examples, bool force);
rc_dde_keeper rc_dde_checkpoints_keeper(rc_dde_checkpoints *checkpoints);
void rc_dde_checkpoints_release(rc_dde_checkpoints *checkpoints);
