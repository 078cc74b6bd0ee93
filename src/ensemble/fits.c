#include "ensemble/fits.h"

#include "replica/replica.h"

/* The diagnosis of an incomplete point needs the exponents. */
static rc_status probe_first_attempt(const rc_point_records *records, const rc_group *group,
                                     rc_attempt *attempt) {
  if (records->complete || records->experiment.settings.diagnostics.exponents) return RC_OK;
  RC_SCOPED(rc_experiment_release) rc_experiment experiment = {0};
  RC_TRY(rc_plan_prepare(records->plan, records->point, &experiment));
  experiment.settings.diagnostics.exponents = true;
  RC_TRY(rc_attempt_create(&experiment, attempt));
  return rc_attempt_run(&(rc_attempt_request){.experiment = &experiment, .group = group}, attempt);
}

static rc_status fit_point(const rc_point_records *records, const rc_group *group,
                           rc_recall_fit *fits) {
  const rc_settings *settings = &records->experiment.settings;
  if (records->attempts == 0) return RC_OK;
  RC_SCOPED(rc_attempt_release) rc_attempt first = {0};
  RC_TRY(probe_first_attempt(records, group, &first));
  for (int recall = 0; recall < rc_recall_count(settings); recall++) {
    for (int row = 0; row < rc_measurement_count; row++)
      fits[recall].first_attempt[row] = rc_attempt_value(&first, recall, row);
    RC_SCOPED(rc_columns_release) rc_columns columns = {0};
    RC_TRY(rc_point_columns(records, recall, true, &columns));
    RC_TRY(rc_analyse_ensemble(columns.histograms[RC_CLUSTER_SIZES],
                               settings->tasks[rc_recall_task(settings, recall)].fit_range,
                               settings->fit.resamples, settings->protocol.seed,
                               &fits[recall].analysis));
  }
  return RC_OK;
}

static void release_ensembles(rc_histograms (*ensembles)[RC_SCALING_POINTS]) {
  for (int point = 0; point < RC_SCALING_POINTS; point++)
    rc_histograms_release(&(*ensembles)[point]);
}

static rc_status fit_scaling(const rc_draft *draft, int task, rc_size_scaling *scaling) {
  RC_SCOPED(release_ensembles) rc_histograms ensembles[RC_SCALING_POINTS] = {0};
  for (int point = 0; point < draft->plan->point_count; point++) {
    RC_SCOPED(rc_point_records_release) rc_point_records records = {0};
    RC_SCOPED(rc_columns_release) rc_columns columns = {0};
    RC_TRY(rc_point_records_create(draft->plan, draft->journals, point, &records));
    RC_TRY(rc_point_columns(&records, task, true, &columns));
    ensembles[point] = columns.histograms[RC_CLUSTER_SIZES][RC_TRAINED];
    columns.histograms[RC_CLUSTER_SIZES][RC_TRAINED].entries = NULL;
  }
  rc_settings settings;
  rc_study_point(draft->plan->study, 0, &settings);
  return rc_analyse_scaling(ensembles, draft->plan->point_count, settings.tasks[task].fit_range,
                            settings.fit.resamples, settings.protocol.seed, scaling);
}

rc_status rc_fit_for_draft(const rc_draft *draft, int number, const rc_group *group,
                           rc_journal *journal) {
  const int task = number - draft->plan->point_count;
  RC_SCOPED(rc_point_records_release) rc_point_records records = {0};
  if (task < 0) RC_TRY(rc_point_records_create(draft->plan, draft->journals, number, &records));
  const size_t bytes = task < 0
                           ? rc_recall_count(&records.experiment.settings) * sizeof(rc_recall_fit)
                           : sizeof(rc_size_scaling);
  RC_AUTO char *fit = NULL;
  RC_ALLOCATE(fit, bytes);
  RC_TRY(task < 0 ? fit_point(&records, group, (void *)fit)
                  : fit_scaling(draft, task, (void *)fit));
  return group->member == 0 ? rc_journal_append(journal, draft->key, number, 0, fit, bytes) : RC_OK;
}
