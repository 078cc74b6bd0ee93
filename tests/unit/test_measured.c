/* Sources that replay a measured series. */
#include "check.h"

#include "base/memory.h"
#include "dynamics/source.h"

enum { ROWS = 4000, WASHOUT = 100, VALIDATION = 200, CLOSED = WASHOUT + VALIDATION };

typedef struct {
  rc_signal_spec spec;
  rc_protocol protocol;
  rc_table table;
  double values[2 * ROWS];
} record;

/* Hénon's map, far from the origin. */
static record *henon(int columns) {
  static char *names[] = {"left", "right"};
  static record made;
  made =
      (record){.spec = {.file = "henon.csv", .dt = NAN, .lyapunov = NAN},
               .protocol = {.washout = WASHOUT,
                            .validation_steps = VALIDATION,
                            .warm_start = 15,
                            .error_threshold = 0.4,
                            .min_valid_time = NAN,
                            .deviation_tolerance = NAN},
               .table = {.rows = ROWS, .columns = columns, .names = names, .values = made.values}};
  double x = 0.63, y = 0.19;
  for (int t = 0; t < ROWS; t++) {
    const double next = 1 - 1.4 * x * x + y;
    y = 0.3 * x;
    x = next;
    made.values[t * columns] = 500 + x;
    if (columns == 2) made.values[2 * t + 1] = y;
  }
  return &made;
}

static rc_source *create(const record *given) {
  rc_source *source = NULL;
  assert_ok(rc_source_create(&given->spec, &given->protocol, 0, &given->table, &source));
  return source;
}

static rc_status describe(const record *given) {
  return rc_source_describe(&given->spec, &given->protocol, &given->table, &(rc_source_info){0});
}

static bool passes(const rc_source *source, const rc_signal *signal, const double *outputs) {
  rc_quality quality;
  assert_ok(rc_source_judge(source, signal, 0, outputs, &quality));
  return fabs(quality.deviation - quality.d0) < rc_source_about(source)->deviation_tolerance;
}

static void the_chosen_rows_are_split_and_scaled(void **state) {
  (void)state;
  record *given = henon(2);
  given->spec.first_row = 11;
  given->spec.last_row = 1010;
  given->spec.scaling = RC_SCALE_STANDARD;
  given->spec.shift = 0.25;
  RC_SCOPED(rc_source_release) rc_source *source = create(given);
  RC_SCOPED(rc_signal_release) rc_signal signal = {0};
  const rc_source_info *info = rc_source_about(source);
  assert_int_equal(info->training_steps, 750);
  assert_int_equal(info->truth_steps, 250);
  assert_string_equal(info->names[1], "right");
  assert_string_equal(info->note, "");
  assert_ok(rc_source_draw(source, 7, &signal));
  for (int at = 0; at < 2 * 1000; at++)
    assert_near((signal.values[at] - 0.25) * signal.scale[at % 2] + signal.offset[at % 2],
                given->values[2 * 10 + at], 1e-11);
}

static void true_segments_pass_and_others_fail(void **state) {
  (void)state;
  for (int columns = 1; columns <= 2; columns++) {
    RC_SCOPED(rc_source_release) rc_source *source = create(henon(columns));
    RC_SCOPED(rc_signal_release) rc_signal signal = {0};
    assert_ok(rc_source_draw(source, 0, &signal));
    int passed = 0;
    for (int k = 0; k < 100; k++)
      passed += passes(source, &signal, signal.values + 29 * k * columns);
    assert_in_range(passed, 95, 100);

    /* The first component's values in another order: only a plane can tell. */
    double outputs[2 * CLOSED];
    memcpy(outputs, signal.values, sizeof outputs);
    for (int t = 0; t < CLOSED; t++) outputs[t * columns] = signal.values[t * 7 * columns];
    assert_false(passes(source, &signal, outputs));
    for (int at = 0; at < CLOSED * columns; at++) outputs[at] = signal.values[at % columns];
    assert_false(passes(source, &signal, outputs));
  }
}

static double valid_time_of_30_steps(const record *given) {
  RC_SCOPED(rc_source_release) rc_source *source = create(given);
  RC_SCOPED(rc_signal_release) rc_signal signal = {0};
  assert_ok(rc_source_draw(source, 0, &signal));
  const rc_source_info *info = rc_source_about(source);
  double outputs[CLOSED] = {0};
  memcpy(outputs, signal.values + info->training_steps,
         RC_MIN(30, info->truth_steps) * sizeof *outputs);
  rc_quality quality;
  assert_ok(rc_source_judge(source, &signal, 0, outputs, &quality));
  return quality.valid_time;
}

static void valid_time_is_in_steps_unless_the_exponent_is_given(void **state) {
  (void)state;
  record *given = henon(1);
  given->spec.dt = 0.5;
  assert_near(valid_time_of_30_steps(given), 30, 0);
  given->spec.lyapunov = 0.8;
  assert_near(valid_time_of_30_steps(given), 12, 1e-12);
}

/* A ramp of T rows has the standard deviation T / sqrt(12), so its last row stays within 0.4 of
 * that for 69 steps. */
static void a_forecast_must_outlast_the_repeated_last_row(void **state) {
  (void)state;
  record *given = henon(1);
  for (int t = 0; t < ROWS; t++) given->values[t] = t;
  given->spec.columns = "1"; /* or the ramp would be taken for a time */
  given->protocol.training_steps = 600;
  RC_SCOPED(rc_source_release) rc_source *source = create(given);
  assert_near(rc_source_about(source)->min_valid_time, 69, 0);
}

static void training_on_all_rows_is_possible_and_noted(void **state) {
  (void)state;
  record *given = henon(1);
  given->protocol.training_steps = ROWS - 1;
  RC_SCOPED(rc_source_release) rc_source *source = create(given);
  RC_SCOPED(rc_signal_release) rc_signal signal = {0};
  assert_non_null(strstr(rc_source_about(source)->note, "only 1 of the 4000 rows"));
  assert_near(valid_time_of_30_steps(given), 1, 0);
  assert_ok(rc_source_draw(source, 0, &signal));
  assert_true(passes(source, &signal, signal.values));
  assert_refused(rc_source_judge(source, &signal, 15, signal.values, &(rc_quality){0}), "recall");
  given->protocol.training_steps = ROWS;
  assert_refused(describe(given), "the most is 3999");
}

static void a_record_that_falls_silent_is_noted(void **state) {
  (void)state;
  record *given = henon(1);
  for (int t = 2900; t < ROWS; t++) given->values[t] = 500;
  RC_SCOPED(rc_source_release) rc_source *source = create(given);
  assert_non_null(strstr(rc_source_about(source)->note, "at rest"));
  assert_true(rc_source_about(source)->deviation_tolerance < 1.1);
}

static void unusable_records_are_refused(void **state) {
  (void)state;
  record *given = henon(2);
  given->spec.last_row = ROWS + 1;
  assert_refused(describe(given), "henon.csv: rows 1:4001");
  given->spec.last_row = 50;
  assert_refused(describe(given), "50 rows is too short");
  given->spec.last_row = 200;
  given->protocol.washout = 150;
  assert_refused(describe(given), "washout");
  given = henon(2);
  given->values[1] = 1e200;
  assert_refused(describe(given), "column 'right' holds values too large");
  for (int t = 0; t < 3000; t++) given->values[2 * t + 1] = 0.1;
  assert_refused(describe(given), "column 'right' is constant");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_chosen_rows_are_split_and_scaled),
      cmocka_unit_test(true_segments_pass_and_others_fail),
      cmocka_unit_test(valid_time_is_in_steps_unless_the_exponent_is_given),
      cmocka_unit_test(a_forecast_must_outlast_the_repeated_last_row),
      cmocka_unit_test(training_on_all_rows_is_possible_and_noted),
      cmocka_unit_test(a_record_that_falls_silent_is_noted),
      cmocka_unit_test(unusable_records_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
