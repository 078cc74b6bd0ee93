#include "result/stored_histograms.h"

#include <string.h>

#include "result/measurements_file.h"

static rc_status load(hid_t point, const rc_settings *settings, const char *name,
                      rc_stored_histograms *stored) {
  RC_H5 hid_t group = 0;
  int task = rc_recall_task(settings, rc_recall_count(settings) - 1);
  if (name && !strcmp(name, "switch") && settings->label_switch.to &&
      rc_settings_find_task(settings, name) < 0)
    RC_TRY(rc_h5_open_object(point, name, &group));
  else
    RC_TRY(rc_result_open_task(point, settings, name, &group, &task));
  stored->name = name ? name : settings->tasks[task].name;
  stored->request = (rc_fit_request){settings->tasks[task].fit_range, settings->fit.resamples,
                                     settings->protocol.seed};
  for (rc_condition each = 0; each < RC_CONDITIONS; each++) {
    if (each != RC_TRAINED && !rc_h5_exists(group, rc_conditions[each].group)) continue;
    RC_TRY(rc_histograms_read(group, each, RC_CLUSTER_SIZES, &stored->histograms[each]));
    RC_REQUIRE(stored->histograms[each].replicas == stored->histograms[RC_TRAINED].replicas,
               RC_BAD_INPUT, "'%s' does not fit the rest of the file", rc_conditions[each].group);
  }
  return RC_OK;
}

rc_status rc_result_load_histograms(const rc_result *result, int point, const char *name,
                                    rc_stored_histograms *stored) {
  RC_H5 hid_t group = 0;
  rc_settings settings;
  RC_TRY(rc_result_open_point(result, point, &group, &settings));
  RC_TRY_IN(load(group, &settings, name, stored), result->path);
  return RC_OK;
}

void rc_stored_histograms_release(rc_stored_histograms *stored) {
  for (rc_condition each = 0; each < RC_CONDITIONS; each++)
    rc_histograms_release(&stored->histograms[each]);
}
