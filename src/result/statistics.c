#include "result/statistics.h"

#include <math.h>

#include "base/sort.h"
#include "replica/replica.h"
#include "result/analysis_file.h"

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
                                  rc_statistics *statistics) {
  double sum = 0, count = 0;
  for (const rc_score *score = scores; score < scores + attempts; score++)
    if (!isnan(score->d0)) sum += score->d0, count++;
  statistics->mean_d0 = count > 0 ? sum / count : NAN;
  RC_TRY(find_medians(attempts, scores, verdicts, &statistics->median));
  return find_medians(attempts, scores, NULL, &statistics->attempts_median);
}

static rc_status summarise_clusters(const rc_point_records *point_records, int recall,
                                    rc_statistics *statistics) {
  const rc_settings *settings = &point_records->experiment.settings;
  RC_SCOPED(rc_census_table_release) rc_census_table table = {0};
  RC_TRY(rc_point_records_census_table(point_records, recall, &table));
  double clusters = 0, silent = 0;
  for (size_t i = 0; i < (size_t)point_records->replicas * table.histograms.sizes; i++)
    clusters += table.trained[i];
  for (int replica = 0; replica < point_records->replicas; replica++)
    silent += table.silent[replica];
  statistics->clusters_per_replica =
      point_records->replicas ? clusters / point_records->replicas : NAN;
  statistics->silent_per_replica = point_records->replicas ? silent / point_records->replicas : NAN;
  return rc_analyse_ensemble(
      &table.histograms, settings->tasks[rc_recall_task(settings, recall)].fit_range,
      settings->fit.resamples, settings->protocol.seed, &statistics->analysis);
}

static rc_status probe_exponents(const rc_point_records *point_records, const rc_group *group,
                                 rc_statistics *statistics) {
  RC_SCOPED(rc_experiment_release) rc_experiment experiment = {0};
  RC_SCOPED(rc_attempt_release) rc_attempt attempt = {0};
  RC_TRY(rc_plan_prepare(point_records->plan, point_records->point, &experiment));
  experiment.settings.diagnostics.exponents = true;
  RC_TRY(rc_attempt_create(&experiment, &attempt));
  RC_TRY(rc_replica_run(&(rc_replica){.experiment = &experiment, .group = group}, &attempt));
  for (int recall = 0; recall < rc_recall_count(&experiment.settings); recall++) {
    statistics[recall].attempts_median.closed_loop_exponent =
        attempt.scores[recall].closed_loop_exponent;
    statistics[recall].attempts_median.conditional_exponent =
        attempt.scores[recall].conditional_exponent;
  }
  return RC_OK;
}

rc_status rc_statistics_point(const rc_point_records *point_records, const rc_group *group,
                              rc_statistics *statistics) {
  const rc_settings *settings = &point_records->experiment.settings;
  if (point_records->attempts == 0) return RC_OK;
  RC_SCOPED(rc_attempt_table_release) rc_attempt_table table = {0};
  RC_TRY(rc_point_records_attempt_table(point_records, &table));
  for (int recall = 0; recall < rc_recall_count(settings); recall++) {
    RC_TRY(summarise_scores(point_records->attempts, table.verdicts,
                            table.scores + (size_t)recall * point_records->attempts,
                            &statistics[recall]));
    RC_TRY(summarise_clusters(point_records, recall, &statistics[recall]));
  }
  return point_records->complete || settings->diagnostics.exponents
             ? RC_OK
             : probe_exponents(point_records, group, statistics);
}

enum { FIGURES = 2 * RC_SCORE_FIELDS + 3 };

typedef struct {
  char name[48];
  double *value;
} figure;

static void list_figures(rc_statistics *statistics, figure figures[FIGURES]) {
  figures[0] = (figure){"d0", &statistics->mean_d0};
  figures[1] = (figure){"clusters_per_replica", &statistics->clusters_per_replica};
  figures[2] = (figure){"silent_per_replica", &statistics->silent_per_replica};
  for (int field = 0; field < RC_SCORE_FIELDS; field++) {
    figure *pair = &figures[3 + 2 * field];
    snprintf(pair[0].name, sizeof pair->name, "median_%s", rc_score_fields[field].name);
    snprintf(pair[1].name, sizeof pair->name, "attempts_median_%s", rc_score_fields[field].name);
    pair[0].value = rc_score_field(&statistics->median, field);
    pair[1].value = rc_score_field(&statistics->attempts_median, field);
  }
}

rc_status rc_statistics_write(hid_t task, const rc_statistics *statistics) {
  rc_statistics copy = *statistics;
  figure figures[FIGURES];
  list_figures(&copy, figures);
  for (int i = 0; i < FIGURES; i++)
    RC_TRY(rc_h5_set_real(task, figures[i].name, *figures[i].value));
  return rc_analysis_write(task, &statistics->analysis);
}

rc_status rc_statistics_read(hid_t task, rc_statistics *statistics) {
  figure figures[FIGURES];
  list_figures(statistics, figures);
  for (int i = 0; i < FIGURES; i++) RC_TRY(rc_h5_get_real(task, figures[i].name, figures[i].value));
  return rc_analysis_read(task, &statistics->analysis);
}
