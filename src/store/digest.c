#include "rc/digest.h"

#include <math.h>

#include "rc/analysis_file.h"
#include "rc/replica.h"
#include "rc/sort.h"

/* Over the attempts that have the score and, if `verdicts` is given, were accepted. */
static rc_status find_medians(int attempts, rc_score *scores, const rc_verdict *verdicts,
                              rc_score *medians) {
  RC_AUTO double *values = NULL;
  RC_ALLOCATE(values, attempts);
  for (int field = 0; field < RC_SCORE_FIELDS; field++) {
    int count = 0;
    for (int attempt = 0; attempt < attempts; attempt++) {
      const double value = *rc_score_field(&scores[attempt], field);
      if (!isnan(value) && (!verdicts || verdicts[attempt].accepted)) values[count++] = value;
    }
    rc_sort(values, count);
    *rc_score_field(medians, field) =
        count ? (values[(count - 1) / 2] + values[count / 2]) / 2 : NAN;
  }
  return RC_OK;
}

static rc_status summarise_scores(int attempts, const rc_verdict *verdicts, rc_score *scores,
                                  rc_digest *digest) {
  double sum = 0, count = 0;
  for (const rc_score *score = scores; score < scores + attempts; score++)
    if (!isnan(score->d0)) sum += score->d0, count++;
  digest->mean_d0 = count > 0 ? sum / count : NAN;
  RC_TRY(find_medians(attempts, scores, verdicts, &digest->median));
  return find_medians(attempts, scores, NULL, &digest->attempts_median);
}

static rc_status summarise_clusters(const rc_harvest *harvest, int recall, rc_digest *digest) {
  const rc_settings *settings = &harvest->experiment.settings;
  RC_SCOPED(rc_census_table_release) rc_census_table table = {0};
  RC_TRY(rc_harvest_census_table(harvest, recall, &table));
  double clusters = 0, silent = 0;
  for (size_t i = 0; i < (size_t)harvest->replicas * table.histograms.sizes; i++)
    clusters += table.trained[i];
  for (int replica = 0; replica < harvest->replicas; replica++) silent += table.silent[replica];
  digest->clusters_per_replica = harvest->replicas ? clusters / harvest->replicas : NAN;
  digest->silent_per_replica = harvest->replicas ? silent / harvest->replicas : NAN;
  return rc_analyse_ensemble(&table.histograms,
                             settings->tasks[rc_recall_task(settings, recall)].fit_range,
                             settings->fit.resamples, settings->protocol.seed, &digest->analysis);
}

static rc_status probe_exponents(const rc_harvest *harvest, const rc_group *group,
                                 rc_digest *digests) {
  RC_SCOPED(rc_experiment_release) rc_experiment experiment = {0};
  RC_SCOPED(rc_attempt_release) rc_attempt attempt = {0};
  RC_TRY(rc_plan_prepare(harvest->plan, harvest->point, &experiment));
  experiment.settings.diagnostics.exponents = true;
  RC_TRY(rc_attempt_create(&experiment, &attempt));
  RC_TRY(rc_replica_run(&(rc_replica){.experiment = &experiment, .group = group}, &attempt));
  for (int recall = 0; recall < rc_recall_count(&experiment.settings); recall++) {
    digests[recall].attempts_median.closed_loop_exponent =
        attempt.scores[recall].closed_loop_exponent;
    digests[recall].attempts_median.conditional_exponent =
        attempt.scores[recall].conditional_exponent;
  }
  return RC_OK;
}

rc_status rc_digest_point(const rc_harvest *harvest, const rc_group *group, rc_digest *digests) {
  const rc_settings *settings = &harvest->experiment.settings;
  if (harvest->attempts == 0) return RC_OK;
  RC_SCOPED(rc_attempt_table_release) rc_attempt_table table = {0};
  RC_TRY(rc_harvest_attempt_table(harvest, &table));
  for (int recall = 0; recall < rc_recall_count(settings); recall++) {
    RC_TRY(summarise_scores(harvest->attempts, table.verdicts,
                            table.scores + (size_t)recall * harvest->attempts, &digests[recall]));
    RC_TRY(summarise_clusters(harvest, recall, &digests[recall]));
  }
  return harvest->complete || settings->diagnostics.exponents
             ? RC_OK
             : probe_exponents(harvest, group, digests);
}

enum { FIGURES = 2 * RC_SCORE_FIELDS + 3 };

typedef struct {
  char name[48];
  double *value;
} figure;

static void list_figures(rc_digest *digest, figure figures[FIGURES]) {
  figures[0] = (figure){"d0", &digest->mean_d0};
  figures[1] = (figure){"clusters_per_replica", &digest->clusters_per_replica};
  figures[2] = (figure){"silent_per_replica", &digest->silent_per_replica};
  for (int field = 0; field < RC_SCORE_FIELDS; field++) {
    figure *pair = &figures[3 + 2 * field];
    snprintf(pair[0].name, sizeof pair->name, "median_%s", rc_score_fields[field].name);
    snprintf(pair[1].name, sizeof pair->name, "attempts_median_%s", rc_score_fields[field].name);
    pair[0].value = rc_score_field(&digest->median, field);
    pair[1].value = rc_score_field(&digest->attempts_median, field);
  }
}

rc_status rc_digest_write(hid_t task, const rc_digest *digest) {
  rc_digest copy = *digest;
  figure figures[FIGURES];
  list_figures(&copy, figures);
  for (int i = 0; i < FIGURES; i++)
    RC_TRY(rc_h5_set_real(task, figures[i].name, *figures[i].value));
  return rc_analysis_write(task, &digest->analysis);
}

rc_status rc_digest_read(hid_t task, rc_digest *digest) {
  figure figures[FIGURES];
  list_figures(digest, figures);
  for (int i = 0; i < FIGURES; i++) RC_TRY(rc_h5_get_real(task, figures[i].name, figures[i].value));
  return rc_analysis_read(task, &digest->analysis);
}
