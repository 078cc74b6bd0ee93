/* The part of a file that says which study it belongs to. A result has one, and so has a
 * workspace; from it follows whether the work there can be carried on. */
#pragma once

#include "hdf5/h5.h"
#include "journal/workspace.h"
#include "replica/plan.h"

rc_status rc_manifest_write(hid_t file, const rc_plan *plan);

typedef enum {
  RC_MANIFEST_SAME,     /* the plan would give this very result */
  RC_MANIFEST_EXTENDED, /* the plan keeps all of its attempts */
} rc_manifest_relation;

/* Refuses, naming the key, a plan that would alter or drop replicas of the file at `path`. */
rc_status rc_manifest_compare(const char *path, const rc_plan *plan,
                              rc_manifest_relation *relation);

/* Makes the workspace the plan's. Without `force`, refuses to orphan the work that is there. */
rc_status rc_manifest_adopt(const rc_workspace *workspace, const rc_plan *plan, bool force);

/* Which tasks of the work stored for `output` were integrated the classic way. A file that cannot
 * be read has none; it is refused later, with its reason. */
void rc_manifest_find_classic_tasks(const char *output, const rc_settings *ours, bool *classic);
