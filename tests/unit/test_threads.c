/* Separate handles in separate threads, through the public interface alone. */
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "rc/rc.h"

enum { THREADS = 4, NODES = 80, ROWS = 400, STEPS = 50 };

typedef struct {
  double forecast[STEPS], folded[STEPS], distance;
  rc_estimate gamma;
  int32_t labels[NODES], histogram[NODES + 1], silent;
  rc_status status;
} outcome;

static void *work(void *context) {
  outcome *o = context;
  double series[ROWS], states[STEPS * NODES];
  for (int t = 0; t < ROWS; t++) series[t] = sin(0.3 * t) + sin(0.07 * t);
  rc_reservoir *r = NULL;
  rc_dde *dde = NULL;
  char *json = NULL;
  rc_status s = rc_reservoir_train((const char *[]){"reservoir.nodes=80", NULL}, series, ROWS, 1,
                                   NULL, 0, NULL, &r);
  if (!s) s = rc_dde_from_reservoir(r, &dde);
  if (!s) s = rc_dde_simulate(dde, "ramp", 1, 1, NULL, 0, 1, 9, o->folded, &o->distance, NULL);
  if (!s) s = rc_reservoir_forecast(r, STEPS, o->forecast, states, NULL);
  if (!s)
    s = rc_find_clusters(states, STEPS, NODES, &(rc_cluster_spec){.threshold = 0.9}, NULL,
                         o->labels, o->histogram, &o->silent);
  if (!s)
    s = rc_fit_sizes((double[]){1, 2, 3, 4, 5}, (double[]){900, 225, 100, 56, 36}, 5, "1:5", 20, 1,
                     NULL, &o->gamma, &json);
  rc_free(json);
  rc_dde_free(dde);
  rc_reservoir_free(r);
  o->status = s;
  return NULL;
}

static void threads_get_the_bits_of_one_alone(void **unused) {
  (void)unused;
  static outcome outcomes[THREADS], alone;
  pthread_t threads[THREADS];
  for (int k = 0; k < THREADS; k++) pthread_create(&threads[k], NULL, work, &outcomes[k]);
  for (int k = 0; k < THREADS; k++) pthread_join(threads[k], NULL);
  work(&alone);
  assert_int_equal(alone.status, RC_OK);
  assert_true(fabs(alone.gamma.value + 2) < 0.01);
  for (int k = 0; k < THREADS; k++) assert_memory_equal(&outcomes[k], &alone, sizeof alone);
}

static void what_is_not_wanted_may_be_null(void **unused) {
  (void)unused;
  const double values[] = {1, 1, 2, 2, 1, 1, 5, 5};
  int32_t labels[2], histogram[3];
  const rc_cluster_spec spec = {.threshold = 0.9};
  assert_int_equal(rc_find_clusters(values, 4, 2, &spec, NULL, labels, histogram, NULL), RC_OK);
  assert_int_equal(histogram[2], 1);
  assert_int_equal(rc_find_clusters(values, 4, 2, NULL, NULL, labels, histogram, NULL),
                   RC_BAD_INPUT);
  assert_int_equal(rc_fit_sizes(values, NULL, 8, "1:", 0, 1, NULL, NULL, NULL), RC_OK);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(threads_get_the_bits_of_one_alone),
                                     cmocka_unit_test(what_is_not_wanted_may_be_null)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
