#include "result/manifest.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "matrix/own_matrix.h"
#include "result/matrices_file.h"
#include "result/result.h"

rc_status rc_manifest_write(hid_t file, const rc_plan *plan) {
  RC_AUTO char *text = NULL;
  RC_AUTO uint64_t *fingerprints = NULL;
  RC_TRY(rc_study_text(plan->study, &text));
  RC_ALLOCATE(fingerprints, plan->point_count);
  for (int point = 0; point < plan->point_count; point++)
    fingerprints[point] = plan->families[plan->family_of[point]].fingerprint;
  RC_TRY(rc_h5_set_integer(file, "format_version", RC_FORMAT_VERSION));
  RC_TRY(rc_h5_set_text(file, "version", RC_VERSION));
  RC_TRY(rc_h5_write_text(file, "config", "The resolved study; running it again repeats the result",
                          text));
  RC_TRY(rc_matrices_write(file, plan->study));
  return rc_h5_write(file,
                     (rc_dataset){"fingerprints", H5T_NATIVE_UINT64, RC_SHAPE(plan->point_count),
                                  "1", "For each point, a hash of all that decides its attempts"},
                     fingerprints);
}

static rc_status refuse_change(const rc_plan *plan, int point, const rc_settings *old) {
  rc_settings new;
  rc_study_point(plan->study, RC_MIN(point, plan->point_count - 1), &new);
  char difference[1024];
  const rc_own_matrix *before = old->reservoir.own, *now = new.reservoir.own;
  if ((before ? before->fingerprint : 0) != (now ? now->fingerprint : 0))
    snprintf(difference, sizeof difference, "reservoir.matrix holds another matrix");
  else if (!rc_settings_differ(old, &new, RC_AFFECTS_REPLICAS, difference, sizeof difference))
    snprintf(difference, sizeof difference, "the values in a task's file have changed");
  return RC_FAIL(RC_BAD_INPUT, "%s, which would alter the replicas", difference);
}

static rc_status require_as_many(rc_quota old, rc_quota new) {
  RC_REQUIRE(new.replicas >= old.replicas, RC_BAD_INPUT,
             "ensemble.replicas is %d, not %d, which would drop replicas", new.replicas,
             old.replicas);
  RC_REQUIRE(new.most_attempts >= old.most_attempts, RC_BAD_INPUT,
             "ensemble.attempts_per_replica is lower, which could drop replicas");
  RC_REQUIRE(new.give_up_after >= old.give_up_after, RC_BAD_INPUT,
             "ensemble.give_up_after is lower, which could drop replicas");
  return RC_OK;
}

static bool gives_same_result(rc_settings old, const rc_plan *plan, int point, bool has_enough) {
  rc_settings new;
  rc_study_point(plan->study, point, &new);
  old.parallel.wall_time = new.parallel.wall_time;
  old.search = new.search;
  if (new.output.networks == RC_AUTOMATIC && has_enough) old.output.networks = RC_AUTOMATIC;
  char unused[1];
  return !rc_settings_differ(&old, &new, RC_AFFECTS_CENSUS, unused, sizeof unused) &&
         !rc_settings_differ(&old, &new, RC_AFFECTS_RUN, unused, sizeof unused);
}

static bool have_same_axes(const rc_study *a, const rc_study *b) {
  bool same = rc_study_point_count(a) == rc_study_point_count(b) &&
              rc_study_axis_count(a) == rc_study_axis_count(b);
  for (int axis = 0; same && axis < rc_study_axis_count(a); axis++)
    same = !strcmp(rc_study_axis_key(a, axis), rc_study_axis_key(b, axis));
  return same;
}

static bool could_not_run(const rc_result *old, int point) {
  return H5Aexists_by_name(old->file, rc_result_point_path(old->study, point).text, "error",
                           H5P_DEFAULT) > 0;
}

/* How many more networks the old point stores than output.networks = auto gives the new one. */
static rc_status find_surplus(const rc_result *old, int point, const rc_plan *plan, int new,
                              int *surplus) {
  rc_experiment experiment;
  RC_TRY(rc_plan_describe(plan, new, &experiment));
  *surplus = 0;
  if (experiment.settings.output.networks != RC_AUTOMATIC || !rc_h5_exists(old->file, "resume"))
    return RC_OK;
  RC_H5 hid_t group = 0;
  rc_shape replicas;
  int stored;
  RC_TRY(rc_h5_open_object(old->file, rc_result_point_path(old->study, point).text, &group));
  RC_TRY(rc_h5_shape(group, "replicas/attempt", &replicas));
  RC_TRY(rc_result_network_count(group, &stored));
  *surplus = stored - RC_MIN((int)replicas.extent[0], rc_plan_networks(plan, &experiment));
  return RC_OK;
}

static rc_status compare_points(const rc_result *old, const rc_plan *plan, bool *same) {
  const int points = rc_study_point_count(old->study);
  RC_AUTO uint64_t *fingerprints = NULL;
  RC_ALLOCATE(fingerprints, points);
  RC_TRY(rc_h5_read(old->file, "fingerprints", H5T_NATIVE_UINT64, RC_SHAPE(points), fingerprints));
  *same = have_same_axes(old->study, plan->study);
  int kept = 0;
  bool drops_networks = false;
  for (int point = 0; point < points; point++) {
    rc_settings settings;
    rc_study_point(old->study, point, &settings);
    int family = 0;
    while (family < plan->family_count && plan->families[family].fingerprint != fingerprints[point])
      family++;
    *same = *same && plan->family_of[point] == family;
    int surplus = 0;
    if (family < plan->family_count && !could_not_run(old, point))
      RC_TRY(find_surplus(old, point, plan, *same ? point : plan->families[family].first_point,
                          &surplus));
    drops_networks |= surplus > 0;
    *same = *same && gives_same_result(settings, plan, point, surplus >= 0);
    if (could_not_run(old, point)) continue;
    if (family == plan->family_count) return refuse_change(plan, point, &settings);
    RC_TRY(require_as_many(rc_quota_of(&settings), plan->families[family].quota));
    kept++;
  }
  RC_REQUIRE(kept <= plan->point_count, RC_BAD_INPUT, "[sweep] would go from %d points to %d", kept,
             plan->point_count);
  RC_REQUIRE(*same || !drops_networks, RC_BAD_INPUT,
             "output.networks = auto would drop stored networks; set it to all, or to a number");
  return RC_OK;
}

rc_status rc_manifest_compare(const char *path, const rc_plan *plan,
                              rc_manifest_relation *relation) {
  RC_SCOPED(rc_result_release) rc_result old = {0};
  RC_TRY(rc_result_open(path, &old));
  bool same;
  RC_TRY_IN(compare_points(&old, plan, &same), path);
  *relation = same ? RC_MANIFEST_SAME : RC_MANIFEST_EXTENDED;
  return RC_OK;
}

rc_status rc_manifest_adopt(const rc_workspace *workspace, const rc_plan *plan, bool force) {
  char path[PATH_MAX];
  rc_workspace_manifest(workspace, path);
  rc_manifest_relation relation;
  if (!force && rc_workspace_has_work(workspace) && access(path, F_OK) == 0)
    RC_REQUIRE(rc_manifest_compare(path, plan, &relation) == RC_OK, RC_BAD_INPUT,
               "an unfinished run is in the way: %s. Choose another output with -o, or give "
               "--force to discard it",
               rc_error_message());
  RC_SCOPED(rc_output_release) rc_output output;
  rc_workspace_output(workspace, path, &output);
  RC_H5 hid_t file = 0;
  RC_TRY(rc_h5_create(output.temporary, &file));
  RC_TRY(rc_manifest_write(file, plan));
  RC_TRY(rc_h5_close(&file));
  return rc_output_commit(&output);
}

bool rc_manifest_read_settings(const char *output, const rc_settings *ours, rc_settings *theirs) {
  RC_SCOPED(rc_workspace_release) rc_workspace workspace = {0};
  char manifest[PATH_MAX];
  const bool unfinished = rc_workspace_exists(output) &&
                          rc_workspace_claim(output, &workspace) == RC_OK &&
                          rc_workspace_has_work(&workspace);
  if (unfinished) rc_workspace_manifest(&workspace, manifest);
  const char *path = unfinished ? manifest : output;
  struct stat file;
  if (stat(path, &file) != 0 || !S_ISREG(file.st_mode)) return false;
  RC_SCOPED(rc_result_release) rc_result stored = {0};
  if (rc_result_open(path, &stored) != RC_OK) return false;
  rc_study_point(stored.study, 0, theirs);
  bool alike = theirs->task_count == ours->task_count;
  for (int task = 0; alike && task < ours->task_count; task++) {
    const rc_signal_spec *a = &ours->tasks[task].signal, *b = &theirs->tasks[task].signal;
    alike = a->equation_count == b->equation_count && a->is_map == b->is_map;
  }
  return alike;
}
