#include <float.h>

#include "matrices.h"

enum { INPUTS = 3, MOST = 301 };

typedef struct {
  double activation[MOST], state[MOST], features[MOST], output[INPUTS];
} step_outcome;

static void check_step(int n) {
  RC_AUTO double *weights = random_vector(INPUTS * n, 0), *bias = random_vector(n, 1);
  RC_AUTO double *product = random_vector(n, 2), *before = random_vector(n, 3);
  const double input[INPUTS] = {0.5, -1.25, 2};
  step_outcome first;
  FOR_EACH_KERNEL(kernel) {
    step_outcome got = {0};
    memcpy(got.activation, product, n * sizeof *product);
    memcpy(got.state, before, n * sizeof *before);
    rc_kernel_update(&(rc_update){n, INPUTS, 0.5, 3.4, 0.85, weights, bias}, input, got.activation,
                     got.state);
    rc_kernel_features(n, got.state, got.features);
    rc_kernel_readout(n, INPUTS, weights, got.state, got.output);
    double output[INPUTS] = {0};
    for (int i = 0; i < n; i++) {
      double sum = 1.7 * product[i] + bias[i];
      for (int k = 0; k < INPUTS; k++) sum += weights[k * n + i] * input[k];
      assert_near(got.activation[i], tanh(sum), 2e-15);
      assert_near(got.state[i], 0.15 * before[i] + 0.85 * tanh(sum), 2e-15);
      assert_near(got.features[i], got.state[i] * (i % 2 ? got.state[i] : 1), 0);
      for (int k = 0; k < INPUTS; k++) output[k] += weights[k * n + i] * got.features[i];
    }
    for (int k = 0; k < INPUTS; k++) assert_near(got.output[k], output[k], 1e-13);
    if (kernel == 0) first = got;
    assert_memory_equal(&got, &first, sizeof got);
  }
}

static void every_kernel_follows_the_formulas_to_the_same_bits(void **state) {
  (void)state;
  for (int nodes = 1; nodes <= MOST; nodes++) check_step(nodes);
}

static void apply_tanh(int count, double *values) {
  RC_AUTO double *zeros = rc_allocate(count, sizeof *zeros);
  rc_kernel_update(&(rc_update){count, 0, 1, 1, 1, NULL, NULL}, NULL, values, zeros);
}

static void tanh_is_good_to_the_last_places(void **state) {
  (void)state;
  enum { COUNT = 500000 };
  RC_AUTO double *x = random_vector(COUNT, 0), *y = random_vector(COUNT, 0);
  for (int i = 0; i < COUNT; i++) y[i] = x[i] = ldexp(x[i], i % 2 ? 5 - i / 2 % 8 : -(i % 1000));
  apply_tanh(COUNT, y);
  for (int i = 0; i < COUNT; i++) {
    const long double exact = tanhl(x[i]);
    assert_near((double)((y[i] - exact) / exact), 0, 4 * DBL_EPSILON);
    assert_true(fabs(y[i]) <= 1);
  }
}

static void tanh_saturates_and_passes_nan_on(void **state) {
  (void)state;
  FOR_EACH_KERNEL(kernel) {
    double values[] = {INFINITY, -INFINITY, 1e300, -25, 0, 5e-324, NAN, -NAN};
    const double expected[] = {1, -1, 1, -1, 0, 5e-324};
    apply_tanh(RC_COUNT(values), values);
    assert_memory_equal(values, expected, sizeof expected);
    assert_true(isnan(values[6]) && isnan(values[7]));
  }
}

/* The first use reads the variable, so this test comes first. */
static void the_environment_chooses_the_kernel(void **state) {
  (void)state;
  const char *name;
  setenv("RC_KERNEL", "sse9", 1);
  assert_refused(rc_kernel_name(&name), "RC_KERNEL: there is no kernel 'sse9'");
  setenv("RC_KERNEL", "generic", 1);
  assert_ok(rc_kernel_name(&name));
  assert_string_equal(name, "generic");
}

/* The tests pass over a kernel that this processor lacks; here that shows as a skip. */
static void the_processor_has_every_kernel(void **state) {
  (void)state;
  bool lacks_one = false;
  for (int i = 0; rc_kernel_listed(i); i++) {
    if (rc_kernel_choose(rc_kernel_listed(i)) == RC_OK) continue;
    assert_true(i > 0);
    print_message("%s\n", rc_error_message());
    lacks_one = true;
  }
  if (lacks_one) skip();
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_environment_chooses_the_kernel),
      cmocka_unit_test(the_processor_has_every_kernel),
      cmocka_unit_test(every_kernel_follows_the_formulas_to_the_same_bits),
      cmocka_unit_test(tanh_is_good_to_the_last_places),
      cmocka_unit_test(tanh_saturates_and_passes_nan_on)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
