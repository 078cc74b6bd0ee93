#include "api/settings_texts.h"

#include <string.h>

#include "api/c_locale.h"

/* Other keys would be ignored in silence. */
bool rc_concerns_reservoir(const char *setting) {
  static const char *const starts[] = {"reservoir.",        "training.",    "ensemble.seed",
                                       "ensemble.defaults", "task.scaling", "task.shift",
                                       "task.label"};
  for (int i = 0; i < RC_COUNT(starts); i++)
    if (!strncmp(setting, starts[i], strlen(starts[i]))) return true;
  return false;
}

rc_status rc_settings_of_texts(const char *const *texts, rc_study **study, rc_settings *settings) {
  RC_USE_C_LOCALE;
  int count = 0;
  for (; texts && texts[count]; count++)
    RC_REQUIRE(rc_concerns_reservoir(texts[count]), RC_BAD_INPUT,
               "'%.100s' is no setting of one reservoir; those are reservoir.KEY, training.KEY, "
               "ensemble.seed, ensemble.defaults, task.scaling, task.shift and task.label",
               texts[count]);
  const rc_status status = rc_study_of_series(count, texts, study);
  /* Messages begin with a place in a study file or on a command line, and the caller has neither.
   */
  RC_REQUIRE(status == RC_OK, status, "%s",
             rc_error_message() + (strncmp(rc_error_message(), "--set: ", 7) ? 0 : 7));
  rc_study_point(*study, 0, settings);
  RC_REQUIRE(!settings->reservoir.matrix, RC_BAD_INPUT,
             "reservoir.matrix names a file, which only the programs read; pass the matrix itself");
  return RC_OK;
}
