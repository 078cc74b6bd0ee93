/* What is asked of a recording's analysis, from the options of the command or of the library. */
#pragma once

#include "criticality/signatures.h"
#include "rc/criticality.h"

typedef struct {
  rc_event_spec events;
  rc_signature_spec signatures;
  rc_cluster_spec clusters;
  int window;             /* rows; 0 for the usual 150, or all if there are fewer */
  rc_fit_range fit_range; /* of cluster sizes */
  int resamples;          /* of their fit */
  uint64_t seed;          /* of those, and of the shifts */
  bool rows_are_times;    /* even if the table looks transposed */
} rc_recording_spec;

extern const char *const rc_cluster_rule_names[];

rc_status rc_cluster_spec_check(const rc_cluster_spec *spec);
rc_status rc_recording_spec_of(const rc_recording_options *options, rc_recording_spec *spec);
