/* A search on all ranks. Rank 0 steers it, and only its `search` holds the outcomes. */
#pragma once

#include "ensemble/farm.h"
#include "search/search.h"

typedef struct {
  void (*round_finished)(void *context, const rc_search *search, int64_t new_attempts);
  void *context;
} rc_search_watcher;

/* Refuses, together, a search whose largest trial cannot fit a node's memory. Collective. */
rc_status rc_search_check_memory(rc_world *world, const rc_search *search);

/* Runs every round. Attempts that the journals' index lacks go into new journals in its folder.
 * `experiment` is zeroed, or brings sources that are ready. Collective. */
rc_status rc_search_compute(rc_world *world, rc_search *search, rc_experiment *experiment,
                            const rc_journal_index *journals, rc_stop stop,
                            rc_search_watcher watcher);
