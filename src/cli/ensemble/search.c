/* rc_ensemble search STUDY.ini -o BEST.ini: start or resume a search for good settings. */
#include <math.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/ensemble/commands.h"
#include "cli/ensemble/forecast_print.h"
#include "cli/ensemble/open_settings.h"
#include "cli/ensemble/parallel_command.h"
#include "cli/ensemble/progress.h"
#include "ensemble/search_job.h"
#include "result/search_files.h"
#include "result/stored_series.h"

static void print_round(void *context, const rc_search *search, int64_t new_attempts) {
  if (new_attempts == 0) return; /* a round of an earlier run */
  const int trials = search->settings.search.trials;
  const int finished = RC_MIN(search->round.first + search->round.count, trials);
  const rc_trial *best = rc_search_best(search, 0, finished);
  if (rc_search_in_final(search)) {
    fputs("Final", stderr);
  } else {
    fprintf(stderr, "%d/%d trials", finished, trials);
    if (best)
      fprintf(stderr, ", best %s %.4g", rc_search_objective_name(search), rc_trial_score(best));
  }
  fprintf(stderr, ", %lld attempts computed in %s\n", (long long)new_attempts,
          rc_duration(rc_clock_now() - *(const double *)context).text);
}

/* The score of several tasks is a mean, so that no one task's baselines can be said to beat it. */
static rc_status print_baselines(const rc_search *search, const rc_trial *winner) {
  rc_settings settings;
  RC_TRY(rc_search_settings(search, winner->origin, &settings));
  for (int task = 0; task < settings.task_count; task++) {
    const rc_signal_spec *spec = &settings.tasks[task].signal;
    if (!spec->file) continue;
    RC_SCOPED(rc_source_release) rc_source *source = NULL;
    rc_baselines baselines;
    RC_TRY(rc_source_open(spec, &settings.protocol,
                          &rc_recordings_find(search->recordings, spec)->table, &source));
    RC_TRY(rc_task_baselines(source, &settings, task, &baselines));
    if (settings.task_count > 1) printf("  task %s:\n", settings.tasks[task].name);
    rc_print_baselines(stdout, settings.task_count > 1 ? NAN : rc_trial_score(winner), &baselines);
  }
  return RC_OK;
}

static rc_status print_summary(const rc_search *search, const rc_search_files *files) {
  const int trials = search->settings.search.trials;
  int pruned = 0, invalid = 0;
  long long attempts = 0;
  for (const rc_trial *trial = search->trials; trial < search->trials + trials + RC_FINALISTS;
       trial++) {
    pruned += trial->state == RC_TRIAL_PRUNED;
    invalid += trial->state == RC_TRIAL_INVALID;
    attempts += trial->state == RC_TRIAL_INVALID ? 0 : trial->attempts;
  }
  printf("%d trials, %d ended early", trials, pruned);
  if (invalid) printf(", %d could not run", invalid);
  printf("; %lld attempts with the final\n", attempts);
  const rc_trial *winner = rc_search_winner(search);
  printf("Trial %d won: mean %s %.4g over %d fresh attempts, %d of them proficient\n",
         winner->origin, rc_search_objective_name(search), rc_trial_score(winner), winner->attempts,
         winner->proficient);
  if (search->settings.search.objective == RC_OBJECTIVE_ONE_STEP)
    RC_TRY(print_baselines(search, winner));
  for (int i = 0; i < search->range_count; i++) {
    char text[RC_NUMBER_TEXT];
    printf("  %s = %s\n", search->ranges[i].key,
           rc_format_real(rc_search_values(search, winner->origin)[i], text));
  }
  if (winner->proficient == 0 && search->settings.ensemble.accept == RC_ACCEPT_PROFICIENT)
    puts(
        "This study may find too few proficient replicas; try other ranges, more nodes or trials,\n"
        "or ensemble.accept = all.");
  printf("Wrote %s and %s\n", files->best, files->trials);
  return RC_OK;
}

/* Runs the first trial again, for the message with which its settings were refused. */
static rc_status explain_no_winner(const rc_search *search, rc_experiment *experiment) {
  rc_settings settings;
  if (rc_search_settings(search, 0, &settings) == RC_OK &&
      rc_experiment_prepare(&settings, search->recordings, experiment) == RC_OK)
    return RC_FAIL(RC_TOO_FEW, "no trial had a finite %s on all its attempts; try other ranges",
                   rc_search_objective_name(search));
  return RC_FAIL(RC_BAD_INPUT, "no trial could be scored; in the first, %s", rc_error_message());
}

static rc_status finish(const rc_search *search, rc_experiment *experiment,
                        rc_search_files *files) {
  const bool won = rc_search_winner(search);
  if (won) RC_TRY(rc_search_files_write(files, search));
  rc_workspace_clear(&files->workspace);
  if (!won) return explain_no_winner(search, experiment);
  return print_summary(search, files);
}

static void print_notes(const rc_experiment *experiment, const rc_journal_index *journals) {
  for (int task = 0; task < experiment->settings.task_count; task++)
    if (*experiment->info[task].note)
      fprintf(stderr, "Note on %s: %s\n", experiment->settings.tasks[task].name,
              experiment->info[task].note);
  if (journals->count > 0) fprintf(stderr, "Found %zu finished attempts\n", journals->count);
}

static rc_status run_search(rc_parallel_command *command) {
  rc_world *world = &command->world;
  const rc_arguments *arguments = command->arguments;
  const char *best = rc_argument(arguments, "output");
  const bool first = world->rank == 0, talks = first && !rc_argument(arguments, "quiet"),
             force = rc_argument(arguments, "force");
  RC_SCOPED(rc_search_release) rc_search search = {0};
  RC_SCOPED(rc_search_files_release) rc_search_files files = {0};
  RC_SCOPED(rc_experiment_release) rc_experiment experiment = {0};
  RC_SCOPED(rc_journal_index_release) rc_journal_index journals = {0};
  RC_TRY(rc_world_agree(world, rc_spare_inputs(command, best)));
  RC_TRY(rc_fill_open_settings(command, best));
  RC_TRY(rc_world_agree(world, rc_search_create(command->study, &command->recordings, &search)));
  RC_TRY(rc_world_divide(world, search.settings.parallel.ranks_per_replica));
  RC_TRY(rc_search_check_memory(world, &search));
  RC_TRY(rc_world_agree(world, rc_search_prepare(&search, &experiment)));
  RC_TRY(rc_world_agree(
      world, first ? rc_search_files_claim(command->study, &search, best, force, &files) : RC_OK));
  rc_broadcast(world->all, &files.is_narrow, sizeof files.is_narrow);
  RC_TRY(rc_study_build_ranges(command->study, !files.is_narrow));
  RC_TRY(rc_world_share_workspace(world, &files.workspace));
  RC_TRY(rc_world_scan_journals(world, files.workspace.folder, NULL, &journals));
  if (talks) print_notes(&experiment, &journals);
  double start = rc_clock_now();
  RC_TRY(rc_search_compute(world, &search, &experiment, &journals, command->stop,
                           (rc_search_watcher){talks ? print_round : NULL, &start}));
  return rc_world_agree(world, first ? finish(&search, &experiment, &files) : RC_OK);
}

static rc_status run(const rc_arguments *arguments) {
  RC_REQUIRE(rc_argument(arguments, "output"), RC_BAD_INPUT,
             "search needs -o BEST.ini, the study file to write");
  return rc_run_on_all_ranks(arguments, run_search);
}

const rc_command rc_command_search = {
    .name = "search",
    .operands = "STUDY.ini -o BEST.ini",
    .summary =
        "Search the ranges in [search] for good settings, or resume that. Works with mpirun.",
    .fewest_operands = 1,
    .most_operands = 1,
    .parallel = true,
    .options = {{"output", 'o', "BEST.ini", "the best study; all trials go to BEST.trials.csv"},
                {"set", 0, "SECTION.KEY=VALUE", "override a setting or a range; may be repeated"},
                {"force", 0, NULL, "replace existing files, and another search's unfinished work"},
                {"quiet", 'q', NULL, "print no progress"}},
    .run = run};
