/* Segments, and how often the intervals hold the truth. */
#include <jansson.h>
#include <stdlib.h>

#include "base/memory.h"
#include "check.h"
#include "criticality/recording_analysis.h"

enum { TRIALS = 100, LEAST_COVERED = 83 }; /* a true share of 90% seldom falls short of that */

static rc_recording_spec default_spec(void) {
  const rc_recording_options options = rc_recording_default_options();
  rc_recording_spec spec;
  assert_int_equal(rc_recording_spec_of(&options, &spec), RC_OK);
  return spec;
}

static rc_random stream(int trial) {
  return rc_random_stream(1, trial, RC_DRAW_NOISE, 0);
}

static int poisson(rc_random *random, double mean) {
  int count = 0;
  for (; (mean += log1p(-rc_random_uniform(random))) > 0;) count++;
  return count;
}

/* A third of the events of a branching process with a steady drive. */
static void fill_branching(rc_random random, double ratio, int rows, double *values) {
  for (int row = -200, active = 3; row < rows; row++) {
    active = poisson(&random, ratio * active + 3 * (1 - ratio));
    if (row < 0) continue;
    values[row] = 0;
    for (int i = 0; i < active; i++) values[row] += rc_random_below(&random, 3) == 0;
  }
}

/* Units of variance 1, with a memory, any two of which have this correlation. */
static void fill_noise(rc_random random, double correlation, int rows, int units, double *values) {
  const double memory = 0.8;
  for (int i = 0; i < rows * units;) {
    const double common = sqrt(correlation) * rc_random_gaussian(&random);
    for (const int end = i + units; i < end; i++) {
      const double fresh = common + sqrt(1 - correlation) * rc_random_gaussian(&random);
      values[i] =
          i < units ? fresh : memory * values[i - units] + sqrt(1 - memory * memory) * fresh;
    }
  }
}

static bool covers(rc_estimate figure, double truth) {
  return figure.low <= truth && truth <= figure.high;
}

static rc_recording_analysis analysed(const double *values, int rows, int units, int trial) {
  rc_recording_spec spec = default_spec();
  spec.signatures.measures &= ~(1u << RC_MEASURE_CLUSTERS);
  spec.seed = trial;
  rc_recording_analysis analysis;
  assert_int_equal(rc_analyse_recording(values, rows, units, &spec, &analysis), RC_OK);
  return analysis;
}

static void measure(const double *values, int rows, int units, int count, rc_segment *segments) {
  RC_SCOPED(rc_recording_release) rc_recording recording = {0};
  assert_int_equal(
      rc_recording_create(values, rows, units, default_spec().events, stream(0), &recording),
      RC_OK);
  assert_int_equal(rc_measure_segments(&recording, RC_ALL_MEASURES, count, segments), RC_OK);
}

static void expect_coverage(const char *name, int covered) {
  print_message("%s: %d of %d\n", name, covered, TRIALS);
  assert_true(covered >= LEAST_COVERED);
}

static void blocks_cover_the_branching_ratio(void **state) {
  (void)state;
  enum { ROWS = 20000 };
  static double values[ROWS];
  int covered = 0;
  double width = 0;
  for (int trial = 0; trial < TRIALS; trial++) {
    fill_branching(stream(trial), 0.95, ROWS, values);
    RC_SCOPED(rc_recording_analysis_release)
    rc_recording_analysis analysis = analysed(values, ROWS, 1, trial);
    const rc_estimate ratio = analysis.signatures->of[RC_OBSERVED].figures[RC_BRANCHING_RATIO];
    covered += covers(ratio, 0.95);
    width += (ratio.high - ratio.low) / TRIALS;
  }
  expect_coverage("branching ratio", covered);
  assert_true(width < 0.05);
}

static void blocks_cover_the_size_exponent(void **state) {
  (void)state;
  enum { ROWS = 4001 };
  static double values[ROWS];
  int covered = 0;
  for (int trial = 0; trial < TRIALS; trial++) {
    rc_random random = stream(trial);
    for (int row = 1; row < ROWS; row += 2)
      values[row] = round(9.5 * pow(1 - rc_random_uniform(&random), -2));
    RC_SCOPED(rc_recording_analysis_release)
    rc_recording_analysis analysis = analysed(values, ROWS, 1, trial);
    covered += covers(analysis.signatures->of[RC_OBSERVED].figures[RC_SIZE_EXPONENT], -1.5);
  }
  expect_coverage("size exponent", covered);
}

static void blocks_cover_the_measures_of_units(void **state) {
  (void)state;
  enum { ROWS = 2000, UNITS = 16 };
  static double values[ROWS * UNITS];
  const double correlation = 0.2, ratio = UNITS / (1 + (UNITS - 1) * correlation * correlation);
  const double exponent = 1 + log2(1 + 3 * correlation) / 2; /* between 1 and 4 units */
  int covered[4] = {0};
  for (int trial = 0; trial < TRIALS; trial++) {
    fill_noise(stream(trial), correlation, ROWS, UNITS, values);
    RC_SCOPED(rc_recording_analysis_release)
    rc_recording_analysis analysis = analysed(values, ROWS, UNITS, trial);
    const rc_signatures *found = analysis.signatures;
    covered[0] += covers(found->of[RC_OBSERVED].figures[RC_PARTICIPATION_RATIO], ratio);
    covered[1] += covers(found->of[RC_OBSERVED].figures[RC_VARIANCE_EXPONENT], exponent);
    covered[2] += covers(found->of[RC_SHIFTED].figures[RC_SILENCE_EXPONENT], 1);
    covered[3] += covers(found->differences[RC_VARIANCE_EXPONENT], exponent - 1);
  }
  expect_coverage("participation ratio", covered[0]);
  expect_coverage("variance exponent", covered[1]);
  expect_coverage("silence exponent of the control", covered[2]);
  expect_coverage("difference of variance exponents", covered[3]);
}

static void replicas_are_segments_too(void **state) {
  (void)state;
  enum { ROWS = 4000, REPLICAS = 6 };
  static double values[ROWS];
  static rc_segment segments[REPLICAS];
  static rc_signatures found;
  const rc_signature_spec spec = default_spec().signatures;
  int covered = 0;
  for (int trial = 0; trial < TRIALS; trial++) {
    for (int replica = 0; replica < REPLICAS; replica++) {
      fill_branching(stream(trial * REPLICAS + replica), 0.8, ROWS, values);
      measure(values, ROWS, 1, 1, &segments[replica]);
    }
    assert_int_equal(rc_combine_segments(segments, REPLICAS, false, &spec, &found), RC_OK);
    covered += covers(found.of[RC_OBSERVED].figures[RC_BRANCHING_RATIO], 0.8);
  }
  expect_coverage("branching ratio over replicas", covered);
  assert_int_equal(rc_combine_segments(segments, 1, false, &spec, &found), RC_OK);
  const rc_estimate alone = found.of[RC_OBSERVED].figures[RC_BRANCHING_RATIO];
  assert_true(isfinite(alone.value) && isnan(alone.low));
  assert_int_equal(rc_combine_segments(segments, 0, false, &spec, &found), RC_OK);
  assert_int_equal(found.conclusion, RC_CRITICALITY_UNDECIDED);
}

static void the_sums_do_not_depend_on_the_cuts(void **state) {
  (void)state;
  enum { ROWS = 5003, UNITS = 8 };
  static double values[ROWS * UNITS];
  static rc_segment whole, parts[RC_MOST_STRETCHES];
  fill_noise(stream(0), 0.3, ROWS, UNITS, values);
  measure(values, ROWS, UNITS, 1, &whole);
  measure(values, ROWS, UNITS, RC_MOST_STRETCHES, parts);
  for (int i = 1; i < RC_MOST_STRETCHES; i++) rc_segment_add(parts, 1, &parts[i]);
  for (rc_view view = 0; view < RC_VIEWS; view++) {
    const double *one = (const double *)&whole.of[view], *other = (const double *)&parts->of[view];
    for (size_t i = 0; i < offsetof(rc_segment_sums, grains.mode_samples) / sizeof *one; i++)
      assert_true(fabs(one[i] - other[i]) <= 1e-5 * (1 + fabs(one[i])));
  }
}

static void slow_activity_gets_longer_blocks(void **state) {
  (void)state;
  enum { ROWS = 3000 };
  static double values[ROWS];
  for (int row = 0; row < ROWS; row++) values[row] = (row > ROWS / 2 ? 9 : 0) + row % 3;
  RC_SCOPED(rc_recording_analysis_release)
  rc_recording_analysis analysis = analysed(values, ROWS, 1, 0);
  assert_int_equal(analysis.signatures->blocks, 4);
  assert_true(*analysis.signatures->interval_note);
}

static void the_public_call_gives_json_or_a_reason(void **state) {
  (void)state;
  enum { ROWS = 400, UNITS = 8 };
  static double values[ROWS * UNITS];
  fill_noise(stream(0), 1, ROWS, UNITS, values);
  char *text = NULL;
  assert_int_equal(rc_analyse(values, ROWS, UNITS, false, NULL, NULL, &text), RC_OK);
  json_auto_t *json = json_loads(text, 0, NULL);
  rc_free(text);
  double ratio = 0;
  assert_int_equal(json_unpack(json, "{s{sF}}", "participation_ratio", "value", &ratio), 0);
  assert_true(fabs(ratio - 1) < 1e-5);
  assert_int_equal(rc_analyse(values, UNITS, ROWS, false, NULL, NULL, &text), RC_BAD_INPUT);
  values[17] = NAN;
  assert_int_equal(rc_analyse(values, ROWS, UNITS, false, NULL, NULL, &text), RC_BAD_INPUT);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(blocks_cover_the_branching_ratio),
      cmocka_unit_test(blocks_cover_the_size_exponent),
      cmocka_unit_test(blocks_cover_the_measures_of_units),
      cmocka_unit_test(replicas_are_segments_too),
      cmocka_unit_test(the_sums_do_not_depend_on_the_cuts),
      cmocka_unit_test(the_public_call_gives_json_or_a_reason),
      cmocka_unit_test(slow_activity_gets_longer_blocks),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
