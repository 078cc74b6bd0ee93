/* Signatures and recordings as JSON; docs/criticality.md gives the names. The caller owns it. */
#pragma once

#include <jansson.h>

#include "criticality/recording_analysis.h"

/* Null if there is no value. */
json_t *rc_estimate_json(rc_estimate figure);
json_t *rc_signatures_json(const rc_signatures *signatures);
/* The same, with the clusters and with what was found about the table. */
json_t *rc_recording_json(const rc_recording_analysis *analysis);
