#include "replica/census.h"

#include "base/fingerprint.h"
#include "base/memory.h"

rc_census rc_census_of(const rc_experiment *experiment, uint64_t family, int recall) {
  const rc_settings *settings = &experiment->settings;
  const int task = rc_recall_task(settings, recall);
  return (rc_census){
      rc_fingerprint_join(rc_fingerprint_join(family, recall),
                          rc_settings_fingerprint(settings, RC_AFFECTS_CENSUS, task)),
      settings->reservoir.nodes,
      settings->tasks[task],
      settings->diagnostics,
      rc_wanted_of(experiment, recall, true),
      experiment->targets
          ? RC_MIN(rc_recorded_steps(settings),
                   experiment->info->longest_piece.count - settings->protocol.washout)
          : rc_recorded_steps(settings),
      rc_recorded_units(settings)};
}

static bool has_signatures(const rc_census *census) {
  return census->wanted.lengths[RC_TRAINED][RC_SIGNATURE_SUMS];
}

/* Of the recorded states, unless an earlier census has the same. */
static size_t recording_bytes(const rc_census *censuses, const rc_census *census) {
  for (const rc_census *twin = censuses; twin < census; twin++)
    if (has_signatures(twin) && twin->wanted.recall == census->wanted.recall &&
        twin->recorded_steps == census->recorded_steps &&
        twin->recorded_units == census->recorded_units)
      return 0;
  return sizeof(double) * census->recorded_steps * census->recorded_units;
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
    if (has_signatures(census)) {
      of_recall[recall] += recording_bytes(censuses, census);
      extra = RC_MAX(extra, rc_segment_work_bytes(rc_measures_of(&census->diagnostics),
                                                  census->recorded_units));
    }
    most = RC_MAX(most, of_recall[recall]);
    records += rc_wanted_bytes(&census->wanted, false);
    for (rc_quantity each = {0}; rc_quantity_next(&census->wanted, &each);)
      if (rc_measurements[each.row].bytes)
        extra = RC_MAX(extra, rc_measurements[each.row].bytes(census->nodes, window, group_size));
  }
  const size_t tangents =
      count ? sizeof(double) * censuses->nodes * censuses->diagnostics.spectrum : 0;
  return most + extra + records + tangents;
}
