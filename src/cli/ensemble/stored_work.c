#include "cli/ensemble/stored_work.h"

#include <sys/stat.h>

#include "journal/workspace.h"
#include "result/result.h"

/* A file that cannot be read is refused later, with its reason. */
static void find_classic_tasks(const char *output, const rc_settings *ours, bool *classic) {
  RC_SCOPED(rc_workspace_release) rc_workspace workspace = {0};
  char manifest[PATH_MAX];
  const bool unfinished = rc_workspace_exists(output) &&
                          rc_workspace_claim(output, &workspace) == RC_OK &&
                          rc_workspace_has_work(&workspace);
  if (unfinished) rc_workspace_manifest(&workspace, manifest);
  const char *path = unfinished ? manifest : output;
  struct stat file;
  if (stat(path, &file) != 0 || !S_ISREG(file.st_mode)) return;
  RC_SCOPED(rc_result_release) rc_result stored = {0};
  if (rc_result_open(path, &stored) != RC_OK) return;
  rc_settings theirs;
  rc_study_point(stored.study, 0, &theirs);
  for (int task = 0; task < RC_MIN(ours->task_count, theirs.task_count); task++)
    classic[task] = theirs.tasks[task].signal.equation_count &&
                    theirs.tasks[task].signal.integration == RC_INTEGRATION_CLASSIC;
}

void rc_follow_stored_work(rc_parallel_command *command, const char *output) {
  if (rc_argument(command->arguments, "force")) return;
  const bool first = command->world.rank == 0;
  bool classic[RC_MAX_TASKS] = {0};
  if (first) find_classic_tasks(output, &command->settings, classic);
  rc_broadcast(command->world.all, classic, sizeof classic);
  for (int task = 0; task < command->settings.task_count; task++)
    if (classic[task] && rc_study_keep_classic(command->study, task) && first)
      fprintf(stderr,
              "Task %s goes on with integration = classic, like the work stored for %s. That does "
              "not test the step; --force starts anew with one that is accurate.\n",
              command->settings.tasks[task].name, output);
  rc_study_point(command->study, 0, &command->settings);
}
