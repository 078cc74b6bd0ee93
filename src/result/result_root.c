/* What a result holds beside its points. */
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
    RC_SCOPED(rc_point_records_release) rc_point_records records;
    RC_TRY(rc_point_records_create(plan, journals, point, &records));
    complete &= records.complete;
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
