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

/* The first point of the work stored for `output`, without its texts. False if there is none, or it
 * cannot be read or has other tasks than `ours`; that is refused later, with its reason. */
bool rc_manifest_read_settings(const char *output, const rc_settings *ours, rc_settings *theirs);
