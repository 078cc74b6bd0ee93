/* A result as other programs open it. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "api/c_locale.h"
#include "result/result.h"

/* HDF5 and muparser serve one thread at a time, and HDF5 prints its errors unless told not to. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

typedef struct {
  H5E_auto2_t print;
  void *context;
} error_handler;

static error_handler enter(void) {
  error_handler callers = {0};
  pthread_mutex_lock(&lock);
  H5Eget_auto2(H5E_DEFAULT, &callers.print, &callers.context);
  H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
  return callers;
}

static void leave(const error_handler *callers) {
  H5Eset_auto2(H5E_DEFAULT, callers->print, callers->context);
  pthread_mutex_unlock(&lock);
}

#define BORROW_HDF5                                                                                \
  RC_USE_C_LOCALE;                                                                                 \
  RC_SCOPED(leave) __attribute__((unused)) const error_handler callers_handler = enter()

void rc_result_free(rc_result *result) {
  BORROW_HDF5;
  if (result) rc_result_release(result);
  free(result);
}

rc_status rc_result_load(const char *path, rc_result **result) {
  BORROW_HDF5;
  RC_REQUIRE(path, RC_BAD_INPUT, "no result file is named");
  rc_result *made = rc_allocate(1, sizeof *made + strlen(path) + 1); /* the path follows it */
  RC_REQUIRE(made, RC_FAILED, "out of memory");
  const rc_status status = rc_result_open(memcpy(made + 1, path, strlen(path)), made);
  if (status == RC_OK) {
    *result = made;
  } else {
    rc_result_release(made);
    free(made);
  }
  return status;
}

int rc_result_points(const rc_result *result) {
  return rc_study_point_count(result->study);
}

rc_status rc_result_networks(const rc_result *result, int point, int *count) {
  BORROW_HDF5;
  RC_H5 hid_t group = 0;
  rc_settings settings;
  RC_TRY(rc_result_open_point(result, point, &group, &settings));
  return rc_result_network_count(group, count);
}

rc_status rc_result_reservoir(const rc_result *result, int point, const char *task, int replica,
                              rc_reservoir **reservoir) {
  BORROW_HDF5;
  RC_H5 hid_t group = 0, recall = 0;
  rc_settings settings;
  int index;
  RC_TRY(rc_result_open_point(result, point, &group, &settings));
  RC_TRY(rc_result_open_task(group, &settings, task, &recall, &index));
  return rc_result_load_network(group, &settings, replica, index, reservoir);
}

rc_status rc_result_histograms(const rc_result *result, int point, const char *task,
                               int32_t **histograms, int *replicas, int *sizes) {
  BORROW_HDF5;
  RC_H5 hid_t group = 0, recall = 0;
  RC_AUTO int32_t *counts = NULL;
  rc_settings settings;
  rc_shape shape;
  int index;
  RC_TRY(rc_result_open_point(result, point, &group, &settings));
  RC_TRY(rc_result_open_task(group, &settings, task, &recall, &index));
  RC_TRY(rc_h5_load(recall, "replica_histograms", H5T_NATIVE_INT32, 2, &shape, &counts));
  *replicas = (int)shape.extent[0];
  *sizes = (int)shape.extent[1];
  *histograms = counts;
  counts = NULL;
  return RC_OK;
}
