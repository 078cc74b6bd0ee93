/* The migration from format 1, the only code that knows its records. A result's other datasets, and
 * a search's records, are the same in format 2, and are read as they are. */
#pragma once

#include "journal/journal.h"
#include "replica/plan.h"

bool rc_format_1_is_in(const rc_journal_index *journals);
/* Whether the plan would train some of those attempts otherwise than release 1.0.0 did. */
bool rc_format_1_was_trained_otherwise(const rc_plan *plan, const rc_journal_index *journals);
/* Writes the plan's records of format 1, from journals or from /resume, anew into a journal of the
 * next run, where they take the place of the old ones. One rank calls this. */
rc_status rc_format_1_migrate(const rc_plan *plan, const rc_journal_index *journals);
