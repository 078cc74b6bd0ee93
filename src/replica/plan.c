#include "replica/plan.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "dde/compact.h"
#include "fit/scaling.h"
#include "replica/replica.h"

rc_status rc_plan_describe(const rc_plan *plan, int point, rc_experiment *experiment) {
  rc_settings settings;
  rc_study_point(plan->study, point, &settings);
  return rc_experiment_describe(&settings, plan->recordings, experiment);
}

rc_status rc_plan_prepare(const rc_plan *plan, int point, rc_experiment *experiment) {
  rc_settings settings;
  rc_study_point(plan->study, point, &settings);
  rc_experiment_release(experiment);
  rc_experiment *kept = plan->families[plan->family_of[point]].kept;
  if (kept && kept->sources[0]) rc_experiment_share(kept, plan->latest);
  const rc_status status = rc_experiment_prepare(&settings, plan->recordings, plan->latest);
  if (kept) rc_experiment_share(plan->latest, kept);
  rc_experiment_share(plan->latest, experiment);
  return status;
}

static rc_status add_census(rc_family *family, rc_census census) {
  for (int i = 0; i < family->census_count; i++)
    if (family->censuses[i].fingerprint == census.fingerprint) return RC_OK;
  RC_RESIZE(family->censuses, family->census_count + 1);
  family->censuses[family->census_count++] = census;
  return RC_OK;
}

static rc_status make_room_to_keep(rc_plan *plan, const rc_experiment *experiment,
                                   rc_family *family) {
  enum { MOST_KEPT_BYTES = 64 << 20 };
  size_t bytes = sizeof *experiment;
  for (int task = 0; task < experiment->settings.task_count; task++)
    bytes += rc_source_bytes(&experiment->info[task], &experiment->settings.protocol);
  if (!rc_plan_is_sweep(plan) || plan->kept_bytes + (double)bytes > MOST_KEPT_BYTES) return RC_OK;
  plan->kept_bytes += (double)bytes;
  RC_ALLOCATE(family->kept, 1);
  return RC_OK;
}

static rc_status add_point(rc_plan *plan, int point) {
  rc_experiment experiment;
  RC_TRY(rc_plan_describe(plan, point, &experiment));
  const uint64_t fingerprint = rc_replica_fingerprint(&experiment.settings, plan->recordings);
  int index = 0;
  while (index < plan->family_count && plan->families[index].fingerprint != fingerprint) index++;
  rc_family *family = &plan->families[index];
  if (index == plan->family_count) {
    *family = (rc_family){.fingerprint = fingerprint, .first_point = point};
    plan->family_count++;
    RC_TRY(make_room_to_keep(plan, &experiment, family));
  }
  plan->family_of[point] = index;
  const rc_quota own = rc_quota_of(&experiment.settings), others = family->quota;
  family->quota = (rc_quota){RC_MAX(own.replicas, others.replicas),
                             RC_MAX(own.give_up_after, others.give_up_after),
                             RC_MAX(own.most_attempts, others.most_attempts)};
  for (int recall = 0; recall < rc_recall_count(&experiment.settings); recall++)
    RC_TRY(add_census(family, rc_census_of(&experiment, fingerprint, recall)));
  return RC_OK;
}

rc_status rc_plan_create(const rc_study *study, const rc_recordings *recordings, rc_plan *plan) {
  *plan = (rc_plan){
      .study = study, .recordings = recordings, .point_count = rc_study_point_count(study)};
  RC_ALLOCATE(plan->latest, 1);
  RC_ALLOCATE(plan->family_of, plan->point_count);
  RC_ALLOCATE(plan->families, plan->point_count);
  for (int point = 0; point < plan->point_count; point++) RC_TRY(add_point(plan, point));
  return RC_OK;
}

void rc_plan_release(rc_plan *plan) {
  for (int i = 0; i < plan->family_count; i++) {
    free(plan->families[i].censuses);
    if (plan->families[i].kept) rc_experiment_release(plan->families[i].kept);
    free(plan->families[i].kept);
  }
  if (plan->latest) rc_experiment_release(plan->latest);
  free(plan->latest);
  free(plan->families);
  free(plan->family_of);
  *plan = (rc_plan){0};
}

/* Measured: the libraries' share of a rank's memory, and HDF5's share of a point. */
static const double LIBRARY_BYTES = 35e6, METADATA_BYTES = 50e3;

static double network_bytes(const rc_experiment *experiment) {
  const rc_matrix_spec matrix =
      rc_network_spec_of(&experiment->settings, experiment->dimension, 0).matrix;
  return (double)(RC_MIN(rc_cyclic_bytes(&matrix), rc_taps_bytes(&matrix)) +
                  rc_attempt_bytes(experiment) +
                  sizeof(double) * matrix.nodes * (experiment->dimension + 1));
}

int rc_plan_networks(const rc_plan *plan, const rc_experiment *experiment) {
  const double budget = 2e9, fitting = budget / plan->point_count / network_bytes(experiment);
  const int asked = experiment->settings.output.networks;
  return RC_MIN(experiment->settings.ensemble.replicas,
                asked == RC_AUTOMATIC ? RC_MAX(1, (int)fitting) : asked);
}

static double stored_point_bytes(const rc_plan *plan, const rc_experiment *experiment) {
  const rc_settings *settings = &experiment->settings;
  const double nodes = settings->reservoir.nodes, replicas = settings->ensemble.replicas,
               dimension = experiment->dimension + experiment->targets;
  double bytes = METADATA_BYTES + rc_plan_networks(plan, experiment) * network_bytes(experiment);
  for (int recall = 0; recall < rc_recall_count(settings); recall++) {
    const rc_census census = rc_census_of(experiment, 0, recall);
    bytes += (replicas + 3) * (double)rc_wanted_bytes(&census.wanted, true);
    if (settings->output.example)
      bytes += sizeof(float) * nodes * census.task.window +
               2 * sizeof(double) * dimension * rc_recall_steps(experiment);
  }
  return bytes;
}

/* Folding holds a member's share of the matrix or of its modulations, and a band of the whole. */
static double folding_bytes(const rc_experiment *experiment, int group_size) {
  const rc_matrix_spec matrix =
      rc_network_spec_of(&experiment->settings, experiment->dimension, 0).matrix;
  const size_t band = rc_weight_bytes(&matrix) * rc_panel_rows(&matrix) * matrix.nodes,
               modulations = RC_MIN(rc_cyclic_bytes(&matrix), rc_taps_bytes(&matrix)) / group_size;
  return (double)(RC_MAX(rc_matrix_bytes(&matrix, group_size), modulations) + band);
}

rc_status rc_plan_needs(const rc_plan *plan, int group_size, rc_needs *needs) {
  *needs = (rc_needs){0};
  double series_bytes = 0;
  for (int i = 0; i < plan->recordings->count; i++) {
    const rc_table *table = &plan->recordings->series[i].table;
    series_bytes += (double)(sizeof(double) * table->rows * table->columns);
  }
  for (int point = 0; point < plan->point_count; point++) {
    const rc_family *family = &plan->families[plan->family_of[point]];
    rc_experiment experiment;
    RC_TRY(rc_plan_describe(plan, point, &experiment));
    needs->result_bytes += stored_point_bytes(plan, &experiment);
    if (point != family->first_point) continue;
    const double replica =
        (double)rc_replica_bytes(&experiment, family->census_count, family->censuses, group_size);
    needs->rank_bytes =
        RC_MAX(needs->rank_bytes, RC_MAX(replica, folding_bytes(&experiment, group_size)));
    size_t record = rc_attempt_bytes(&experiment);
    for (int i = 0; i < family->census_count; i++) {
      const size_t census = rc_wanted_bytes(&family->censuses[i].wanted, false);
      record += census;
      /* The columns, as they grow, and the fit's copy. */
      needs->fit_bytes = RC_MAX(needs->fit_bytes, 3.0 * (double)census * family->quota.replicas);
    }
    needs->journal_bytes += (double)record * family->quota.replicas;
    needs->most_attempts += family->quota.most_attempts;
  }
  needs->rank_bytes += LIBRARY_BYTES + series_bytes + plan->kept_bytes;
  needs->result_bytes += needs->journal_bytes + series_bytes;
  return RC_OK;
}

int rc_plan_scaled_tasks(const rc_plan *plan) {
  if (rc_study_axis_count(plan->study) != 1 ||
      strcmp(rc_study_axis_key(plan->study, 0), "reservoir.nodes") != 0 ||
      plan->point_count > RC_SCALING_POINTS)
    return 0;
  rc_settings settings;
  rc_study_point(plan->study, 0, &settings);
  return settings.task_count;
}
