#include "replica/census.h"

#include "base/fingerprint.h"
#include "base/memory.h"

rc_census rc_census_of(const rc_experiment *experiment, uint64_t family, int recall) {
  const rc_settings *settings = &experiment->settings;
  const int task = rc_recall_task(settings, recall);
  return (rc_census){
      rc_fingerprint_join(rc_fingerprint_join(family, recall),
                          rc_settings_fingerprint(settings, RC_AFFECTS_CENSUS, task)),
      settings->reservoir.nodes, settings->tasks[task], settings->diagnostics,
      rc_wanted_of(experiment, recall, true)};
}

size_t rc_census_bytes(int count, const rc_census *censuses, int group_size) {
  size_t of_recall[RC_MAX_RECALLS] = {0}, most = 0, extra = 0, records = 0;
  for (const rc_census *census = censuses; census < censuses + count; census++) {
    const int recall = census->wanted.recall, window = census->task.window;
    const rc_census *twin = censuses;
    while (twin->wanted.recall != recall || twin->task.window != window ||
           twin->task.window_start != census->task.window_start)
      twin++;
    if (twin == census) of_recall[recall] += rc_window_bytes(census->nodes, window, group_size);
    most = RC_MAX(most, of_recall[recall]);
    records += rc_wanted_bytes(&census->wanted, false);
    for (rc_quantity each = {0}; rc_quantity_next(&census->wanted, &each);)
      if (rc_measurements[each.row].bytes)
        extra = RC_MAX(extra, rc_measurements[each.row].bytes(census->nodes, window, group_size));
  }
  return most + extra + records;
}
