#pragma once

#include "result/draft.h"

/* Makes one of a draft's fits, which are numbered: each point's, then each task's scaling.
 * Collective; the first member records it. */
rc_status rc_fit_for_draft(const rc_draft *draft, int number, const rc_group *group,
                           rc_journal *journal);
