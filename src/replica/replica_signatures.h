/* The signatures of criticality in a study: a replica's closed loop is a recording, and a segment.
 */
#pragma once

#include "criticality/signatures.h"
#include "replica/column.h"

/* For the row RC_SIGNATURE_SUMS of the table of measurements. */
int rc_segment_length(const rc_experiment *experiment, int task);
rc_status rc_segment_follow(rc_probe *probe, int step, const double *state);
rc_status rc_segment_measure(const rc_probe *probe, double *values);

/* From that row's column. */
rc_status rc_signatures_of_replicas(const rc_column *sums, const rc_diagnostics *diagnostics,
                                    rc_signatures *signatures);
