/* What a result holds beside its points. */
#include <cblas.h>
#include <string.h>

#include "rc/analysis_file.h"
#include "rc/kernel.h"
#include "rc/manifest.h"
#include "rc/measurements_file.h"
#include "store/result_write.h"

rc_status rc_lay_out_root(hid_t file, const rc_plan *plan, const rc_ledger *ledger, int ranks) {
  const char *kernel;
  RC_TRY(rc_kernel_name(&kernel));
  RC_TRY(rc_manifest_write(file, plan));
  RC_TRY(rc_h5_set_text(file, "kernel", kernel));
  RC_TRY(rc_h5_set_text(file, "blas_core", openblas_get_corename()));
  RC_TRY(rc_h5_set_integer(file, "ranks", ranks));
  RC_TRY(rc_measurements_write(file, plan->measurements));
  RC_TRY(rc_lay_out_resume(file, plan, ledger));
  if (!rc_plan_is_sweep(plan)) return RC_OK;

  bool complete = true;
  for (int point = 0; point < plan->point_count; point++) {
    RC_SCOPED(rc_harvest_release) rc_harvest harvest;
    RC_TRY(rc_harvest_create(plan, ledger, point, &harvest));
    complete &= harvest.complete;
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

static rc_status write_scaling(hid_t file, const rc_plan *plan, const rc_ledger *ledger,
                               const rc_settings *settings, int task) {
  RC_SCOPED(release_ensembles) ensembles all = {0};
  rc_ensemble_histograms histograms[RC_SCALING_POINTS];
  for (int point = 0; point < plan->point_count; point++) {
    RC_SCOPED(rc_harvest_release) rc_harvest harvest;
    RC_TRY(rc_harvest_create(plan, ledger, point, &harvest));
    RC_TRY(rc_harvest_census_table(&harvest, task, &all.tables[point]));
    histograms[point] = all.tables[point].histograms;
  }
  rc_size_scaling scaling;
  RC_TRY(rc_analyse_scaling(histograms, plan->point_count, settings->tasks[task].fit_range,
                            settings->fit.resamples, settings->protocol.seed, &scaling));
  return rc_scaling_write(file, settings->tasks[task].name, &scaling);
}

rc_status rc_lay_out_scaling(hid_t file, const rc_plan *plan, const rc_ledger *ledger) {
  if (rc_study_axis_count(plan->study) != 1 ||
      strcmp(rc_study_axis_key(plan->study, 0), "reservoir.nodes") != 0 ||
      plan->point_count > RC_SCALING_POINTS)
    return RC_OK;
  rc_settings settings;
  rc_study_point(plan->study, 0, &settings);
  for (int task = 0; task < settings.task_count; task++)
    RC_TRY(write_scaling(file, plan, ledger, &settings, task));
  return RC_OK;
}
