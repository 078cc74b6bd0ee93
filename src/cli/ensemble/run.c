/* rc_ensemble STUDY.ini: start, resume or extend a study, and write its result. */
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/ensemble/commands.h"
#include "cli/ensemble/open_settings.h"
#include "cli/ensemble/parallel_command.h"
#include "cli/ensemble/progress.h"
#include "cli/ensemble/summary.h"
#include "journal/format_1.h"
#include "result/manifest.h"

typedef struct {
  rc_parallel_command *command;
  rc_world *world;
  rc_plan plan;
  char path[PATH_MAX];
  bool force, quiet;
  rc_workspace workspace; /* rank 0 holds it */
  rc_journal_index journals;
  struct {
    bool finished, extends; /* the result is there already; or is there and will grow */
    rc_output output;
  } start;
} study_run;

static void release_run(study_run *run) {
  rc_output_release(&run->start.output);
  rc_workspace_release(&run->workspace);
  rc_journal_index_release(&run->journals);
  rc_plan_release(&run->plan);
}

static rc_status name_output(study_run *run) {
  RC_TRY(rc_name_result(run->command->arguments, run->path));
  return rc_spare_inputs(run->command, run->path);
}

static rc_status print_dry_run(const study_run *run) {
  const int group_size = run->command->settings.parallel.ranks_per_replica;
  RC_SCOPED(rc_experiment_release) rc_experiment experiment = {0};
  if (!rc_plan_is_sweep(&run->plan)) RC_TRY(rc_plan_prepare(&run->plan, 0, &experiment));
  RC_AUTO char *text = NULL;
  rc_needs needs;
  RC_TRY(rc_study_text(run->plan.study, &text));
  RC_TRY(rc_plan_needs(&run->plan, group_size, &needs));
  printf("%s\n", text);
  if (rc_plan_is_sweep(&run->plan))
    printf("; points: %d, from %d ensembles to train\n", run->plan.point_count,
           run->plan.family_count);
  printf("; memory: %.0f MB a rank\n", needs.rank_bytes / 1e6);
  if (needs.fit_bytes > needs.rank_bytes)
    printf("; to fit a point: %.0f MB on one rank\n", needs.fit_bytes / 1e6);
  printf("; disk: %.1f MB for the result, and %.1f MB more while it runs\n",
         needs.result_bytes / 1e6, needs.journal_bytes / 1e6);
  return RC_OK;
}

static rc_status compare_with_result(study_run *run) {
  run->start.finished = run->start.extends = false;
  struct stat existing;
  if (run->force || stat(run->path, &existing) != 0 || !S_ISREG(existing.st_mode)) return RC_OK;
  rc_manifest_relation relation;
  RC_REQUIRE(rc_manifest_compare(run->path, &run->plan, &relation) == RC_OK, RC_BAD_INPUT,
             "%s. Choose another output with -o, or give --force to replace it",
             rc_error_message());
  run->start.finished = relation == RC_MANIFEST_SAME;
  run->start.extends = !run->start.finished;
  /* The mode is asked too, since root has access to everything. */
  RC_REQUIRE(run->start.finished || (existing.st_mode & 0222 && access(run->path, W_OK) == 0),
             RC_BAD_INPUT, "%s is read-only; make it writable, or extend a copy of it", run->path);
  return RC_OK;
}

/* A job that was killed just after it had renamed its result leaves its journals behind. */
static void clear_leftovers(study_run *run) {
  char manifest[PATH_MAX];
  rc_manifest_relation relation;
  if (!rc_workspace_exists(run->path) || rc_workspace_claim(run->path, &run->workspace) != RC_OK)
    return;
  rc_workspace_manifest(&run->workspace, manifest);
  if (rc_manifest_compare(manifest, &run->plan, &relation) == RC_OK)
    rc_workspace_clear(&run->workspace);
}

/* A finished result is looked at before the lock is taken, so its folder need not be writable. */
static rc_status claim_output(study_run *run) {
  RC_TRY(compare_with_result(run));
  if (run->start.finished) {
    clear_leftovers(run);
    return RC_OK;
  }
  RC_TRY(rc_workspace_claim(run->path, &run->workspace));
  rc_output *output = &run->start.output;
  rc_workspace_output(&run->workspace, run->path, output);
  output->force = run->force;
  RC_TRY(compare_with_result(run)); /* the job that held the lock may have written one */
  if (run->start.finished) return RC_OK;
  return rc_manifest_adopt(&run->workspace, &run->plan, run->force);
}

static rc_status require_unchanged_result(const study_run *run) {
  RC_REQUIRE(run->world->rank > 0 || !run->start.extends || !rc_output_changed(&run->start.output),
             RC_FAILED,
             "%s changed while it was being extended, and is left as it is; the new attempts are "
             "in %s, where the same command finds them",
             run->path, run->workspace.folder);
  return RC_OK;
}

static rc_status scan_finished_work(study_run *run) {
  return rc_world_scan_journals(run->world, run->workspace.folder,
                                run->start.extends ? run->start.output.path : NULL, &run->journals);
}

static rc_status compute_and_publish(study_run *run) {
  rc_world *world = run->world;
  const bool first = world->rank == 0, talks = first && !run->quiet;
  RC_TRY(rc_world_share_workspace(world, &run->workspace));
  RC_TRY(rc_world_divide(world, run->command->settings.parallel.ranks_per_replica));
  RC_TRY(rc_ensemble_check_memory(world, &run->plan));
  RC_TRY(scan_finished_work(run));
  RC_TRY(rc_world_agree(world, first ? rc_ensemble_check_disk(&run->plan, &run->journals) : RC_OK));
  if (first && rc_format_1_was_trained_otherwise(&run->plan, &run->journals))
    fputs("The attempts of release 1.0.0 are kept. At this size and ridge, new ones are trained "
          "by another method, so they are not those that 1.0.0 would have found.\n",
          stderr);
  rc_progress_line line;
  RC_TRY(rc_ensemble_compute(world, &run->plan, &run->journals, run->command->stop,
                             talks ? rc_progress_watcher(&line) : (rc_watcher){0}));
  const double computed = rc_clock_now();
  RC_TRY(rc_world_agree(world, require_unchanged_result(run)));
  const rc_status status = rc_ensemble_publish(world, &run->plan, &run->journals,
                                               run->command->stop, &run->start.output);
  if (first && run->start.output.saved) rc_workspace_clear(&run->workspace);
  RC_TRY(status);
  if (talks)
    fprintf(stderr, "Fitted and wrote %s in %s\n", run->path,
            rc_duration(rc_clock_now() - computed).text);
  return RC_OK;
}

static rc_status summarise(const char *path) {
  RC_SCOPED(rc_result_release) rc_result result = {0};
  int complete_points;
  RC_TRY(rc_result_open(path, &result));
  RC_TRY(rc_summary_print(&result, -1, &complete_points));
  RC_REQUIRE(complete_points > 0 || rc_study_axis_count(result.study) == 0, RC_TOO_FEW,
             "no point of %s is complete", path);
  RC_REQUIRE(complete_points > 0, RC_TOO_FEW,
             "too few proficient replicas; %s holds what was found, marked incomplete", path);
  return RC_OK;
}

static rc_status run_study(rc_parallel_command *command) {
  rc_world *world = &command->world;
  const bool first = world->rank == 0;
  RC_SCOPED(release_run)
  study_run run = {.command = command,
                   .world = world,
                   .force = rc_argument(command->arguments, "force"),
                   .quiet = rc_argument(command->arguments, "quiet")};
  RC_TRY(rc_world_agree(world, name_output(&run)));
  RC_TRY(rc_fill_open_settings(command, run.path));
  RC_TRY(rc_world_agree(world, rc_plan_create(command->study, &command->recordings, &run.plan)));
  if (rc_argument(command->arguments, "dry-run"))
    return rc_world_agree(world, first ? print_dry_run(&run) : RC_OK);
  RC_TRY(rc_world_agree(world, first ? claim_output(&run) : RC_OK));
  rc_broadcast(world->all, &run.start, sizeof run.start);
  if (!run.start.finished) RC_TRY(compute_and_publish(&run));
  return rc_world_agree(world, first ? summarise(run.path) : RC_OK);
}

static rc_status run(const rc_arguments *arguments) {
  return rc_run_on_all_ranks(arguments, run_study);
}

const rc_command rc_command_run = {
    .operands = "STUDY.ini",
    .summary =
        "Run a study, or resume or extend it. Start it with mpirun -n RANKS to use more cores.",
    .fewest_operands = 1,
    .most_operands = 1,
    .parallel = true,
    .options = {{"output", 'o', "OUT.h5", "the result; by default STUDY.h5 in the current folder"},
                {"set", 0, "SECTION.KEY=VALUE", "override a setting; may be repeated"},
                {"force", 0, NULL, "replace an existing result, once the new one is whole"},
                {"dry-run", 0, NULL, "print the resolved study and the memory and disk it needs"},
                {"quiet", 'q', NULL, "print no progress"}},
    .run = run};
