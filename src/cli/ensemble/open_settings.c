#include "cli/ensemble/open_settings.h"

#include "pilot/pilot.h"
#include "result/manifest.h"

rc_status rc_fill_open_settings(rc_parallel_command *command, const char *output) {
  rc_world *world = &command->world;
  const bool first = world->rank == 0;
  rc_settings values = {0}; /* of which only numbers are taken, so it may travel as bytes */
  const bool stored = first && !rc_argument(command->arguments, "force") &&
                      rc_manifest_read_settings(output, &command->settings, &values);
  RC_TRY(rc_world_agree(
      world, first && !stored ? rc_pilot_choose(command->study, &command->recordings, NULL, &values)
                              : RC_OK));
  rc_broadcast(world->all, &values, sizeof values);
  RC_AUTO char *changes = NULL;
  RC_TRY(rc_world_agree(world, rc_study_fill(command->study, &values, &changes)));
  rc_study_point(command->study, 0, &command->settings);
  if (!first || !*changes || rc_argument(command->arguments, "quiet")) return RC_OK;
  if (stored)
    fprintf(stderr, "Kept from the work stored for %s (--force chooses anew):\n%s", output,
            changes);
  else
    fprintf(stderr, "Chosen to suit the signal:\n%s", changes);
  return RC_OK;
}
