#include "result/search_files.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "result/manifest.h"
#include "result/result.h"
#include "table/table.h"

static rc_status require_same_ranges(const rc_study *old, const rc_search *search) {
  const rc_search_range *ranges;
  RC_REQUIRE(rc_study_search_ranges(old, &ranges) == search->range_count, RC_BAD_INPUT,
             "the number of ranges in [search] has changed");
  for (int i = 0; i < search->range_count; i++) {
    const rc_search_range *a = &ranges[i], *b = &search->ranges[i];
    RC_REQUIRE(!strcmp(a->key, b->key) && a->low == b->low && a->high == b->high &&
                   a->logarithmic == b->logarithmic,
               RC_BAD_INPUT, "the range of %s has changed", b->key);
  }
  return RC_OK;
}

/* But for more trials, which only add to a search. */
static rc_status require_same_search(const char *manifest, const rc_plan *plan,
                                     const rc_search *search) {
  rc_manifest_relation relation;
  RC_TRY(rc_manifest_compare(manifest, plan, &relation));
  RC_SCOPED(rc_result_release) rc_result old = {0};
  RC_TRY(rc_result_open(manifest, &old));
  rc_settings before;
  rc_study_point(old.study, 0, &before);
  rc_settings now = before;
  now.search = search->settings.search;
  now.search.trials = RC_MIN(now.search.trials, before.search.trials);
  char difference[1024];
  RC_REQUIRE(!rc_settings_differ(&before, &now, RC_AFFECTS_RUN, difference, sizeof difference),
             RC_BAD_INPUT, "%s", difference);
  return require_same_ranges(old.study, search);
}

/* Release 1.0.0 had the narrow ranges for a measured series too. */
static rc_status match_ranges(rc_search_files *files, const char *manifest, rc_study *study,
                              const rc_search *search) {
  RC_SCOPED(rc_result_release) rc_result old = {0};
  if (rc_result_open(manifest, &old) != RC_OK || require_same_ranges(old.study, search) == RC_OK)
    return RC_OK;
  RC_TRY(rc_study_build_ranges(study, false));
  files->is_narrow = require_same_ranges(old.study, search) == RC_OK;
  return rc_study_build_ranges(study, !files->is_narrow);
}

static rc_status adopt_workspace(rc_search_files *files, rc_study *study, const rc_search *search) {
  RC_SCOPED(rc_plan_release) rc_plan plan = {0};
  RC_TRY(rc_plan_create(search->study, search->recordings, &plan));
  char manifest[PATH_MAX];
  rc_workspace_manifest(&files->workspace, manifest);
  const bool has_work = rc_workspace_has_work(&files->workspace) && access(manifest, F_OK) == 0;
  if (has_work) RC_TRY(match_ranges(files, manifest, study, search));
  if (has_work && require_same_search(manifest, &plan, search) != RC_OK) {
    RC_REQUIRE(files->force, RC_BAD_INPUT,
               "an unfinished search is in the way: %s. Choose another output with -o, or give "
               "--force to discard it",
               rc_error_message());
    rc_workspace_clear(&files->workspace);
    files->is_narrow = false;
    RC_TRY(rc_study_build_ranges(study, true));
  }
  return rc_manifest_adopt(&files->workspace, &plan, true);
}

static rc_status check_path(const rc_search_files *files, const char *path) {
  /* A search that was killed as it finished may have written the file; that shows at the end. */
  RC_SCOPED(rc_output_release) rc_output probe;
  return rc_output_begin(path, files->force || rc_workspace_has_work(&files->workspace), &probe);
}

rc_status rc_search_files_claim(rc_study *study, const rc_search *search, const char *best,
                                bool force, rc_search_files *files) {
  *files = (rc_search_files){.best = best, .force = force};
  RC_TRY(rc_workspace_claim(best, &files->workspace));
  const char *dot = strrchr(best, '.');
  const size_t stem = dot && !strcasecmp(dot, ".ini") ? (size_t)(dot - best) : strlen(best);
  snprintf(files->trials, sizeof files->trials, "%.*s.trials.csv", (int)stem, best);
  RC_TRY(check_path(files, best));
  RC_TRY(check_path(files, files->trials));

  return adopt_workspace(files, study, search);
}

void rc_search_files_release(rc_search_files *files) {
  rc_workspace_release(&files->workspace);
}

static void write_scores(const rc_trial *trial, FILE *stream) {
  if (!trial || trial->state == RC_TRIAL_INVALID) {
    fputs(",,,", stream);
    return;
  }
  char text[RC_NUMBER_TEXT];
  const double score = rc_trial_score(trial);
  fprintf(stream, ",%d,%d,%s", trial->attempts, trial->proficient,
          isfinite(score) ? rc_format_real(score, text) : "inf");
}

static rc_status write_trials(const rc_search *search, FILE *stream) {
  static const char *const states[] = {[RC_TRIAL_COMPLETE] = "complete",
                                       [RC_TRIAL_PRUNED] = "pruned",
                                       [RC_TRIAL_INVALID] = "invalid"};
  const char *objective = rc_search_objective_name(search);
  fputs("trial,generation", stream);
  for (int i = 0; i < search->range_count; i++) {
    fputc(',', stream);
    rc_csv_write_text(stream, search->ranges[i].key);
  }
  fprintf(stream, ",state,attempts,proficient,%s,final_attempts,final_proficient,final_%s\n",
          objective, objective);
  const int winner = rc_search_winner(search)->origin;
  for (int trial = 0; trial < search->settings.search.trials; trial++) {
    char text[RC_NUMBER_TEXT];
    fprintf(stream, "%d,%d", trial, trial / search->settings.search.population);
    for (int i = 0; i < search->range_count; i++)
      fprintf(stream, ",%s", rc_format_real(rc_search_values(search, trial)[i], text));
    fprintf(stream, ",%s", trial == winner ? "winner" : states[search->trials[trial].state]);
    write_scores(&search->trials[trial], stream);
    write_scores(rc_search_finalist(search, trial), stream);
    fputc('\n', stream);
  }
  return RC_OK;
}

static rc_status write_best(const rc_search *search, FILE *stream) {
  const rc_trial *winner = rc_search_winner(search);
  fprintf(stream, "; Trial %d of a search of %d: mean %s %.4g over %d fresh attempts.\n\n",
          winner->origin, search->settings.search.trials, rc_search_objective_name(search),
          rc_trial_score(winner), winner->attempts);
  return rc_search_write_study(search, winner->origin, stream);
}

static bool have_same_text(const char *path, const char *other) {
  RC_AUTO char *a = NULL, *b = NULL;
  return rc_text_read(path, RC_MAX_TABLE_BYTES, &a) == RC_OK &&
         rc_text_read(other, RC_MAX_TABLE_BYTES, &b) == RC_OK && !strcmp(a, b);
}

static rc_status write_file(const rc_search_files *files, const rc_search *search, const char *path,
                            rc_status (*write)(const rc_search *, FILE *)) {
  RC_SCOPED(rc_output_release) rc_output output;
  RC_TRY(rc_output_begin(path, true, &output)); /* a link may lead out of the workspace's disk */
  output.force = files->force;
  FILE *stream = fopen(output.temporary, "w");
  RC_REQUIRE(stream, RC_FAILED, "cannot write %s: %s", path, strerror(errno));
  const rc_status status = write(search, stream);
  const bool failed = ferror(stream);
  RC_REQUIRE(fclose(stream) == 0 && !failed, RC_FAILED, "cannot write %s: %s", path,
             strerror(errno));
  RC_TRY(status);
  RC_REQUIRE(files->force || !output.found.st_mode || have_same_text(path, output.temporary),
             RC_BAD_INPUT,
             "%s exists; the finished search is saved in %s, so move that file away or give "
             "--force, and run the command again",
             path, files->workspace.folder);
  return rc_output_commit(&output);
}

rc_status rc_search_files_write(const rc_search_files *files, const rc_search *search) {
  RC_TRY(write_file(files, search, files->trials, write_trials));
  return write_file(files, search, files->best, write_best);
}
