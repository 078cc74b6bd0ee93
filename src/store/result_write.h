/* Writing a result takes two passes. One rank lays the file out, with all that is small; then all
 * ranks fill the large datasets, whose space is reserved, with independent writes. */
#pragma once

#include "rc/digest.h"
#include "rc/result.h"

/* The layout pass. `totals` holds, for each recall, the summed trained and driven histograms. */
rc_status rc_lay_out_root(hid_t file, const rc_plan *plan, const rc_ledger *ledger, int ranks);
/* `prepared` is kept from point to point, for its sources. */
rc_status rc_lay_out_point(hid_t file, const rc_harvest *harvest, rc_experiment *prepared,
                           const rc_digest *digests, const int64_t *totals);
rc_status rc_lay_out_scaling(hid_t file, const rc_plan *plan, const rc_ledger *ledger);
rc_status rc_lay_out_networks(hid_t point, const rc_harvest *harvest, const rc_verdict *verdicts);
rc_status rc_lay_out_example(hid_t point, const rc_harvest *harvest, const rc_verdict *verdicts);
rc_status rc_lay_out_resume(hid_t file, const rc_plan *plan, const rc_ledger *ledger);

/* Remembers a checksum of each write, to compare with what the closed file holds. */
typedef struct {
  hid_t file;
  size_t count, capacity;
  struct rc_written {
    rc_slab slab; /* owns its name */
    uint32_t checksum;
  } * written;
} rc_filler;

/* slab.name is within the group at the path `group`. */
rc_status rc_filler_write(rc_filler *filler, const char *group, rc_slab slab, const void *values);
rc_status rc_filler_verify(const rc_filler *filler, const char *path);
/* Leaves the file alone. */
void rc_filler_release(rc_filler *filler);

/* The filling pass. The first two are collective over the group. */
rc_status rc_fill_network(rc_filler *filler, const rc_harvest *harvest, int replica,
                          const rc_group *group);
rc_status rc_fill_example(rc_filler *filler, const rc_harvest *harvest, const rc_group *group);
rc_status rc_fill_resume(rc_filler *filler, const rc_plan *plan, const rc_ledger *ledger, int rank,
                         int ranks);

/* The full path of a recall's group. */
rc_result_path rc_harvest_recall_path(const rc_harvest *harvest, int recall);
