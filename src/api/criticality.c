/* The analysis of a caller's recording. */
#include "rc/criticality.h"

#include "api/c_locale.h"
#include "api/callers_poll.h"
#include "base/memory.h"
#include "criticality/criticality_json.h"
#include "fit/analysis_json.h"

rc_status rc_analyse(const double *values, size_t rows, int columns, bool rows_are_times,
                     const rc_recording_options *options, const rc_poll *poll, char **text) {
  RC_HEED(poll);
  RC_USE_C_LOCALE;
  const rc_recording_options defaults = rc_recording_default_options();
  rc_recording_spec spec;
  RC_TRY(rc_recording_spec_of(options ? options : &defaults, &spec));
  spec.rows_are_times = rows_are_times;
  RC_SCOPED(rc_recording_analysis_release) rc_recording_analysis analysis = {0};
  RC_TRY(rc_analyse_recording(values, rows, columns, &spec, &analysis));
  return rc_json_text(rc_recording_json(&analysis), text);
}
