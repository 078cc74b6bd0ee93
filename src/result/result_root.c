/* What a result holds beside its points. */
#include <string.h>

#include "base/blas.h"
#include "kernels/kernel.h"
#include "result/manifest.h"
#include "result/recordings_file.h"
#include "result/result_write.h"

rc_status rc_lay_out_root(hid_t file, const rc_plan *plan, const rc_journal_index *journals,
                          int ranks) {
  const char *kernel;
  RC_TRY(rc_kernel_name(&kernel));
  RC_TRY(rc_manifest_write(file, plan));
  RC_TRY(rc_h5_set_text(file, "kernel", kernel));
  RC_TRY(rc_h5_set_text(file, "blas_core", rc_blas_core()));
  RC_TRY(rc_h5_set_integer(file, "ranks", ranks));
  RC_TRY(rc_recordings_write(file, plan->recordings));
  if (!rc_plan_is_sweep(plan)) return RC_OK;

  bool complete = true;
  for (int point = 0; point < plan->point_count; point++) {
    RC_SCOPED(rc_point_records_release) rc_point_records point_records;
    RC_TRY(rc_point_records_create(plan, journals, point, &point_records));
    complete &= point_records.complete;
  }
  RC_H5 hid_t points = 0;
  RC_TRY(rc_h5_create_group(file, "points", &points));
  for (int axis = 0; axis < rc_study_axis_count(plan->study); axis++) {
    char name[32];
    snprintf(name, sizeof name, "axis_%d", axis);
    RC_TRY(rc_h5_set_text(points, name, rc_study_axis_key(plan->study, axis)));
  }
  return rc_h5_set_integer(file, "complete", complete);
}

typedef struct {
  rc_census_table tables[RC_SCALING_POINTS];
} ensembles;

static void release_ensembles(ensembles *all) {
  for (int point = 0; point < RC_SCALING_POINTS; point++)
    rc_census_table_release(&all->tables[point]);
}

rc_status rc_fit_scaling(const rc_plan *plan, const rc_journal_index *journals, int task,
                         rc_size_scaling *scaling) {
  RC_SCOPED(release_ensembles) ensembles all = {0};
  rc_ensemble_histograms histograms[RC_SCALING_POINTS];
  for (int point = 0; point < plan->point_count; point++) {
    RC_SCOPED(rc_point_records_release) rc_point_records point_records;
    RC_TRY(rc_point_records_create(plan, journals, point, &point_records));
    RC_TRY(rc_point_records_census_table(&point_records, task, &all.tables[point]));
    histograms[point] = all.tables[point].histograms;
  }
  rc_settings settings;
  rc_study_point(plan->study, 0, &settings);
  return rc_analyse_scaling(histograms, plan->point_count, settings.tasks[task].fit_range,
                            settings.fit.resamples, settings.protocol.seed, scaling);
}

int rc_scaled_tasks(const rc_plan *plan) {
  if (rc_study_axis_count(plan->study) != 1 ||
      strcmp(rc_study_axis_key(plan->study, 0), "reservoir.nodes") != 0 ||
      plan->point_count > RC_SCALING_POINTS)
    return 0;
  rc_settings settings;
  rc_study_point(plan->study, 0, &settings);
  return settings.task_count;
}
