/* Sources that integrate equations. */
#include "check.h"

#include <complex.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/reproducible.h"
#include "dynamics/bundle.h"
#include "dynamics/source.h"
#include "dynamics/surrogate.h"

enum { TRAINING = 4000, WASHOUT = 100, VALIDATION = 6000, CLOSED = WASHOUT + VALIDATION };

static const rc_protocol PROTOCOL = {.seed = 1,
                                     .washout = WASHOUT,
                                     .validation_steps = VALIDATION,
                                     .warm_start = 15,
                                     .error_threshold = 0.4,
                                     .min_valid_time = NAN,
                                     .deviation_tolerance = NAN};

static const rc_equation LORENZ[] = {
    {"x", "10*(y - x)"}, {"y", "rho*x - y - x*z"}, {"z", "x*y - 8/3*z"}};

static rc_signal_spec built_in(const char *system) {
  return (rc_signal_spec){
      .system = system, .transient = 300, .substeps = 1, .dt = NAN, .lyapunov = NAN};
}

static rc_signal_spec typed(int count, const rc_equation *equations, const char *start) {
  rc_signal_spec spec = built_in(NULL);
  spec.equation_count = count;
  spec.equations = equations;
  spec.start = start;
  return spec;
}

static rc_signal_spec checked(int count, const rc_equation *equations, const char *start) {
  rc_signal_spec spec = typed(count, equations, start);
  spec.integration = RC_INTEGRATION_CHECKED;
  spec.substeps = 0;
  return spec;
}

#define EQUATIONS(...) RC_COUNT(((rc_equation[]){__VA_ARGS__})), ((rc_equation[]){__VA_ARGS__})

static rc_signal_spec with(rc_signal_spec spec, const char *name, double value) {
  spec.parameters[spec.parameter_count++] = (rc_parameter){name, value};
  return spec;
}

static rc_source *create(rc_signal_spec spec) {
  rc_source *source = NULL;
  assert_ok(rc_source_create(&spec, &PROTOCOL, 0, NULL, &source));
  return source;
}

static rc_signal draw(const rc_source *source, uint32_t attempt) {
  rc_signal signal;
  assert_ok(rc_source_draw(source, attempt, &signal));
  return signal;
}

static double exponent(rc_signal_spec spec) {
  RC_SCOPED(rc_source_release) rc_source *source = create(spec);
  return rc_source_about(source)->lyapunov;
}

static rc_status describe(rc_signal_spec spec) {
  return rc_source_describe(&spec, &PROTOCOL, NULL, &(rc_source_info){0});
}

static rc_status try_to_create(rc_signal_spec spec) {
  RC_SCOPED(rc_source_release) rc_source *source = NULL;
  return rc_source_create(&spec, &PROTOCOL, 0, NULL, &source);
}

/* Judges the true continuation as if it were a forecast. */
static rc_quality judge_truth(const rc_source *source, const rc_signal *signal) {
  const double *truth = signal->values + TRAINING * rc_source_about(source)->dimension;
  rc_quality quality;
  assert_ok(rc_source_judge(source, signal, 0, truth, &quality));
  return quality;
}

/* 0.9056 and 0.0714 are the values in Sprott, Chaos and Time-Series Analysis (2003). */
static void exponents_are_for_each_unit_of_time(void **state) {
  (void)state;
  rc_signal_spec lorenz = with(built_in("lorenz"), "rho", 28);
  assert_near(exponent(lorenz), 0.9056, 0.03);
  lorenz.dt = 0.01;
  assert_near(exponent(lorenz), 0.9056, 0.02);
  lorenz.dt = 0.2;
  lorenz.substeps = 10;
  assert_near(exponent(lorenz), 0.9056, 0.02);
  assert_near(exponent(with(built_in("rossler"), "c", 5.7)), 0.0714, 0.003);
}

static void typed_systems_agree_with_the_built_in_ones(void **state) {
  (void)state;
  const rc_equation rossler[] = {{"x", "-y - z"}, {"y", "x + 0.2*y"}, {"z", "0.2 + (x - 9)*z"}};
  const rc_equation chua[] = {{"x", "15.6*(y - x + 5*x/7 + 3/14*(abs(x + 1) - abs(x - 1)))"},
                              {"y", "x - y + z"},
                              {"z", "-33*y"}};
  rc_signal_spec pairs[][2] = {{built_in("lorenz"), with(typed(3, LORENZ, "0.3,0,0"), "rho", 35)},
                               {built_in("rossler"), typed(3, rossler, "0.3,0,0")},
                               {built_in("chua"), typed(3, chua, "0.3,0,0")}};
  for (int i = 0; i < RC_COUNT(pairs); i++) {
    pairs[i][0].start = pairs[i][1].start;
    pairs[i][0].transient = pairs[i][1].transient = 0;
    RC_SCOPED(rc_source_release) rc_source *ours = create(pairs[i][0]);
    RC_SCOPED(rc_source_release) rc_source *theirs = create(pairs[i][1]);
    RC_SCOPED(rc_signal_release) rc_signal a = draw(ours, 3), b = draw(theirs, 3);
    for (int at = 0; at < 3 * 100; at++)
      assert_near(a.values[at] * a.scale[at % 3], b.values[at] * b.scale[at % 3], 1e-9);
    assert_near(rc_source_about(theirs)->lyapunov / rc_source_about(ours)->lyapunov, 1, 0.06);
  }
}

/* The first three are from Sprott (2003), scaled with time where need be. The others
 * are from the tangent equations, integrated with a fixed short step for over 3000 Lyapunov times.
 */
static void exponents_are_right_with_nothing_but_the_equations(void **state) {
  (void)state;
  const struct {
    rc_signal_spec spec;
    double exponent;
  } flows[] = {
      {checked(EQUATIONS({"x", "35*(y - x)"}, {"y", "-7*x - x*z + 28*y"}, {"z", "x*y - 3*z"}),
               "-10, 0, 37"),
       2.027},
      {checked(EQUATIONS({"x", "(y - x)/10"}, {"y", "(28*x - y - x*z)/100"},
                         {"z", "(x*y - 8/3*z)/100"}),
               "0, 0, 0"),
       0.009056},
      {checked(EQUATIONS({"x", "10*(y - x)"}, {"y", "28*x - y - x*z"}, {"z", "x*y - 8/3*z"},
                         {"stiff", "200*(x - stiff)"}),
               "1, 1, 1, 0"),
       0.9056},
      {checked(EQUATIONS({"q", "p"}, {"p", "q - q^3 - 0.2*p + 0.3*c"}, {"c", "-s"}, {"s", "c"}),
               "0.1, 0, 1, 0"),
       0.159},
      {checked(EQUATIONS({"x", "x*(1 - x) - 5*x*y/(1 + 3*x)"},
                         {"y", "5*x*y/(1 + 3*x) - 0.1*y*z/(1 + 2*y) - 0.4*y"},
                         {"z", "0.1*y*z/(1 + 2*y) - 0.01*z"}),
               "0.8, 0.2, 8"),
       0.00677},
      {checked(EQUATIONS({"x", "y"}, {"y", "z"}, {"z", "-0.5*z - y - x + sign(x)"}), "0, 1, 0"),
       0.163}};
  for (int i = 0; i < RC_COUNT(flows); i++)
    assert_near(exponent(flows[i].spec) / flows[i].exponent, 1, 0.04);
}

static double raw(const rc_signal *signal, int dimension, int sample, int component) {
  return signal->values[sample * dimension + component] * signal->scale[component];
}

static void a_force_keeps_its_amplitude_and_each_orbit_has_its_own_phase(void **state) {
  (void)state;
  RC_SCOPED(rc_source_release)
  rc_source *source = create(checked(EQUATIONS({"c", "-10*s"}, {"s", "10*c"}), "1, 0"));
  double mean = 0;
  for (int attempt = 0; attempt < 20; attempt++) {
    RC_SCOPED(rc_signal_release) rc_signal signal = draw(source, attempt);
    for (int t = 0; t <= TRAINING + VALIDATION; t += 1000)
      assert_near(hypot(raw(&signal, 2, t, 0), raw(&signal, 2, t, 1)), 1, 1e-3);
    mean += raw(&signal, 2, 0, 0) / 20;
  }
  assert_near(mean, 0, 0.5);
}

static void chaotic_orbits_are_independent_and_follow_from_their_attempt(void **state) {
  (void)state;
  rc_signal_spec spec = with(checked(3, LORENZ, "1, 1, 1"), "rho", 28);
  spec.transient = 0;
  RC_SCOPED(rc_source_release) rc_source *source = create(spec);
  RC_SCOPED(rc_signal_release) rc_signal first = draw(source, 0), again = draw(source, 0);
  assert_memory_equal(first.values, again.values, sizeof(double) * 3 * TRAINING);
  for (int attempt = 1; attempt < 5; attempt++) {
    RC_SCOPED(rc_signal_release) rc_signal other = draw(source, attempt);
    for (int lag = -1000; lag < 1000; lag++) {
      double apart = 0;
      for (int t = 0; t < 200; t++)
        apart = fmax(apart, fabs(raw(&first, 3, t + RC_MAX(lag, 0), 0) -
                                 raw(&other, 3, t + RC_MAX(-lag, 0), 0)));
      assert_true(apart > 3);
    }
  }
}

/* x' = -x + a cos(w t) swings by a / sqrt(1 + w^2). */
static double forced_amplitude(const char *right_side) {
  rc_signal_spec spec = checked(EQUATIONS({"x", right_side}), "0");
  spec.scaling = RC_SCALE_STANDARD;
  RC_SCOPED(rc_source_release) rc_source *source = create(spec);
  RC_SCOPED(rc_signal_release) rc_signal signal = draw(source, 0);
  return signal.scale[0] * sqrt(2);
}

static void time_drives_a_field_unless_the_user_has_named_it(void **state) {
  (void)state;
  assert_near(forced_amplitude("-x + 2*cos(10*t)"), 2 / sqrt(101), 1e-4);
  assert_refused(try_to_create(with(checked(EQUATIONS({"x", "-x + cos(t)"}), "0"), "t", 1)),
                 "fixed point");
  RC_SCOPED(rc_source_release)
  rc_source *source = create(checked(EQUATIONS({"s", "-t"}, {"t", "s"}), "3, 0"));
  RC_SCOPED(rc_signal_release) rc_signal signal = draw(source, 0);
  assert_near(signal.scale[1], 3, 0.01);
}

static rc_signal_spec map(int count, const rc_equation *equations, const char *start) {
  rc_signal_spec spec = checked(count, equations, start);
  spec.is_map = true;
  return spec;
}

static void maps_have_their_exact_exponents(void **state) {
  (void)state;
  rc_signal_spec logistic = map(EQUATIONS({"x", "4*x*(1 - x)"}), "0.1");
  assert_near(exponent(logistic), log(2), 0.005);
  logistic.dt = 30;
  assert_near(exponent(logistic), log(2), 0.005);
  assert_near(exponent(map(EQUATIONS({"x", "mod(x + y, 1)"}, {"y", "mod(x + 2*y, 1)"}), "0, 0.7")),
              log((3 + sqrt(5)) / 2), 0.005);
  assert_true(isnan(exponent(map(EQUATIONS({"x", "3.5*x*(1 - x)"}), "0.1"))));
  assert_refused(try_to_create(map(EQUATIONS({"x", "2.5*x*(1 - x)"}), "0.1")), "fixed point");
  assert_refused(try_to_create(map(EQUATIONS({"x", "5*x*(1 - x)"}), "0.1")), "blows up");
  logistic.dt = 0.05;
  assert_refused(describe(logistic), "counts the iterations");
}

static void a_map_sees_its_past_and_counts_its_time(void **state) {
  (void)state;
  RC_SCOPED(rc_source_release)
  rc_source *source = create(
      map(EQUATIONS({"x", "1 - 1.4*x(t)^2 + 0.3*x(t-1)"}, {"y", "x(t - 5)"}, {"w", "mod(t, 7)"}),
          "0, 0, 0"));
  assert_near(rc_source_about(source)->lyapunov, 0.4192, 0.01);
  RC_SCOPED(rc_signal_release) rc_signal s = draw(source, 1);
  for (int t = 6; t < 100; t++) {
    assert_near(raw(&s, 3, t, 0),
                1 - 1.4 * pow(raw(&s, 3, t - 1, 0), 2) + 0.3 * raw(&s, 3, t - 2, 0), 1e-12);
    assert_near(raw(&s, 3, t, 1), raw(&s, 3, t - 6, 0), 1e-12);
    assert_near(raw(&s, 3, t, 2), fmod(round(raw(&s, 3, t - 1, 2)) + 1, 7), 1e-12);
  }
}

/* x' = -x(t - tau) + cos t settles on Re e^(it) / (i + e^(-i tau)). A short dt makes the orbit
 * change its step just before the first sample, and a wrong past would show there. */
static void a_delay_gives_the_exact_solution_from_the_first_sample(void **state) {
  (void)state;
  rc_random random = rc_random_stream(7, 0, RC_DRAW_ORBIT, 0);
  for (int trial = 0; trial < 4; trial++) {
    const double tau = rc_random_between(&random, 0.02, 1.2);
    rc_signal_spec spec = with(
        checked(EQUATIONS({"x", "-x(t - 2*half) + cos(t)"}, {"c", "-s"}, {"s", "c"}), "0, 1, 0"),
        "half", tau / 2);
    spec.dt = 0.01;
    RC_SCOPED(rc_source_release) rc_source *source = create(spec);
    RC_SCOPED(rc_signal_release) rc_signal signal = draw(source, trial);
    const double complex gain = 1 / (I + cexp(-I * tau));
    for (int t = 0; t < 1000; t++)
      assert_near(raw(&signal, 3, t, 0),
                  creal(gain * (raw(&signal, 3, t, 1) + I * raw(&signal, 3, t, 2))),
                  2e-3 * cabs(gain));
  }
}

/* From the tangent equations, by the trapezoid rule with 1000 and 400 steps for the delay. */
static void delays_have_their_exponents(void **state) {
  (void)state;
  assert_near(exponent(checked(EQUATIONS({"x", "-x + 20*sin(x(t - 2))"}), "0.1")), 0.452, 0.015);
  assert_near(exponent(checked(EQUATIONS({"x", "sin(x(t - 8))"}), "0.1")), 0.0868, 0.003);
  assert_refused(try_to_create(checked(EQUATIONS({"x", "-x(t - 1)"}), "1")), "fixed point");
}

static void a_mistake_is_named_with_its_place(void **state) {
  (void)state;
  const char *const mistakes[][2] = {
      {"x + 2x", "character 6, where 'x' begins: an operator"},
      {"(x + 1)(x - 1)", "character 8, where '(x - 1)' begins: an operator"},
      {"1 + x(1 - x)", "character 6, where '(1 - x)' begins: a * is missing"},
      {"x**2", "character 2, where '**2' begins: a power is ^"},
      {"x~2", "character 2,"},
      {"1 + (x*(2 + x)", "character 5, where '(x*(2 + x)' begins: this bracket is never closed"},
      {"x + 1)", "character 6, where ')' begins: this bracket was never opened"},
      {"x +", "at its end"},
      {"x + sin (x)", "character 5, where 'sin (x)' begins: a function's bracket"},
      {"atan2(x)", "number of arguments"},
      {"x + 0,5", "(character 6)"},
      {"x(t - 1) + x(t - tau)",
       "'tau' is not a variable, a parameter or a function (character 18)"},
      {"x(t - 1) x(t - 2)", "character 10, where 'x(t - 2)' begins: an operator"},
      {"x(t + 1)", "future"},
      {"x(t - x)", "minus a constant"},
      {"x(t/2 - 1)", "minus a constant"}};
  for (int i = 0; i < RC_COUNT(mistakes); i++)
    assert_refused(describe(checked(EQUATIONS({"x", mistakes[i][0]}), "1")), mistakes[i][1]);
  assert_refused(describe(map(EQUATIONS({"x", "x(t - 0.5)"}), "1")), "next.x has a mistake");
  assert_ok(describe(checked(EQUATIONS({"sign", "sign(sign)"}), "1")));
  rc_signal_spec coarse = checked(EQUATIONS({"x", "x(t - 0.01)"}), "1");
  coarse.substeps = 2;
  assert_refused(describe(coarse), "longer than a delay");
}

static double slope_at(const char *right_side, double x) {
  const rc_signal_spec spec = checked(EQUATIONS({"x", right_side}), "0");
  RC_SCOPED(rc_flow_release) rc_flow flow;
  assert_ok(rc_flow_create(&spec, &flow));
  double slope;
  flow.field(&flow, 1, &x, &slope);
  return slope;
}

static void powers_bind_as_on_paper(void **state) {
  (void)state;
  assert_near(slope_at("-x^2", 3), -9, 0);
  assert_near(slope_at("2^x^2", 3), 512, 0);
  assert_near(slope_at("2*x^-2/4", 2), 0.125, 0);
  assert_near(slope_at("(x - 5)^3 + x^0 + 2^3", 3), 1, 0);
  assert_near(slope_at("x ^ (1/2) + sqrt(x)^2", 9), 12, 0);
  assert_true(isnan(slope_at("x^0.5", -1)));
}

/* The C library and SLEEF round some results differently, which tells who gave them. */
static void functions_are_not_those_of_the_c_library(void **state) {
  (void)state;
#define BOTH(name) name, (double (*)(double))RC_REPRODUCIBLE(name, u10)
  const struct {
    const char *text;
    double (*theirs)(double), (*ours)(double);
  } functions[] = {{"sin(x)", BOTH(sin)},     {"cos(x)", BOTH(cos)},     {"tan(x)", BOTH(tan)},
                   {"asin(x)", BOTH(asin)},   {"acos(x)", BOTH(acos)},   {"atan(x)", BOTH(atan)},
                   {"sinh(x)", BOTH(sinh)},   {"cosh(x)", BOTH(cosh)},   {"tanh(x)", BOTH(tanh)},
                   {"asinh(x)", BOTH(asinh)}, {"acosh(x)", BOTH(acosh)}, {"atanh(x)", BOTH(atanh)},
                   {"exp(x)", BOTH(exp)},     {"ln(x)", BOTH(log)},      {"log(x)", BOTH(log)},
                   {"log2(x)", BOTH(log2)},   {"log10(x)", BOTH(log10)}};
  for (int i = 0; i < RC_COUNT(functions); i++) {
    double x = 0.1;
    while (x < 2 && !(fabs(functions[i].theirs(x) - functions[i].ours(x)) > 0)) x += 1e-5;
    assert_true(x < 2 && slope_at(functions[i].text, x) == functions[i].ours(x));
  }
  double x = 0.1;
  while (pow(x, 0.3) == RC_REPRODUCIBLE(pow, u10)(x, 0.3)) x += 1e-5;
  char constant[64];
  snprintf(constant, sizeof constant, "%.17g^0.3", x);
  assert_true(slope_at("x^0.3", x) == RC_REPRODUCIBLE(pow, u10)(x, 0.3));
  assert_true(slope_at(constant, 0) == RC_REPRODUCIBLE(pow, u10)(x, 0.3));
  assert_true(slope_at("atan2(x, 2)", x) == RC_REPRODUCIBLE(atan2, u10)(x, 2));
}

static double rotation_error(int substeps) {
  rc_signal_spec spec = typed(2, (rc_equation[]){{"p", "-q"}, {"q", "p"}}, "1, 0");
  spec.substeps = substeps;
  spec.dt = 0.1;
  spec.transient = 0;
  RC_SCOPED(rc_source_release) rc_source *source = create(spec);
  RC_SCOPED(rc_signal_release) rc_signal signal = draw(source, 0);
  const double p = signal.values[0] * signal.scale[0], q = signal.values[1] * signal.scale[1];
  return hypot(signal.values[200] * signal.scale[0] - (p * cos(10) - q * sin(10)),
               signal.values[201] * signal.scale[1] - (p * sin(10) + q * cos(10)));
}

static void integration_is_of_fourth_order(void **state) {
  (void)state;
  const double coarse = rotation_error(1);
  assert_true(coarse < 1e-5);
  assert_near(coarse / rotation_error(2), 16, 0.5);
}

static void an_orbit_has_the_same_bits_alone_and_in_a_bundle(void **state) {
  (void)state;
  const char *const systems[] = {"lorenz", "rossler", "chua"};
  for (int i = 0; i < RC_COUNT(systems); i++) {
    const rc_signal_spec spec = built_in(systems[i]);
    rc_flow flow;
    assert_ok(rc_flow_create(&spec, &flow));
    RC_SCOPED(rc_bundle_release) rc_bundle alone = {0}, two = {0};
    assert_ok(rc_bundle_create(&flow, (rc_pace){0.05, 3}, 1, &alone));
    assert_ok(rc_bundle_create(&flow, alone.pace, 2, &two));
    rc_bundle_draw_start(&alone, 0, rc_random_stream(1, i, RC_DRAW_ORBIT, 0));
    rc_bundle_copy(&two, 1, &alone, 0);
    rc_bundle_advance(&alone, 1000);
    rc_bundle_advance(&two, 1000);
    for (int k = 0; k < 3; k++) assert_true(alone.x[k] == two.x[2 * k + 1]);
  }
}

static double circular_product(const double (*rows)[3], int count, int one, int other, int lag) {
  double sum = 0;
  for (int t = 0; t < count; t++) sum += rows[t][one] * rows[(t + lag) % count][other];
  return sum;
}

/* The signal repeats with the stretch's length, so every stretch has the same correlations. */
static void a_surrogate_keeps_all_correlations_at_any_length(void **state) {
  (void)state;
  const int lengths[] = {3, 8, 27, 36, 64, 125, 210, 343};
  rc_random random = rc_random_stream(1, 0, RC_DRAW_PHASES, 0);
  for (int i = 0; i < RC_COUNT(lengths); i++) {
    const int length = lengths[i], rows = length + (length - 1) / 7;
    double signal[400][3], surrogate[400][3];
    for (int t = 0; t < rows; t++)
      for (int k = 0; k < 3; k++)
        signal[t][k] = t < length ? rc_random_uniform(&random) : signal[t - length][k];
    assert_ok(rc_surrogate_draw(*signal, rows, 3, random, length, *surrogate));
    assert_true(fabs(**signal - **surrogate) > 1e-6);
    for (int lag = 0; lag < length; lag++)
      for (int k = 0; k < 9; k++)
        assert_near(circular_product(surrogate, length, k / 3, k % 3, lag),
                    circular_product(signal, length, k / 3, k % 3, lag), 1e-11);
  }
}

static void orbits_follow_from_attempt_and_task(void **state) {
  (void)state;
  const rc_signal_spec spec = built_in("chua");
  rc_protocol shared = PROTOCOL;
  shared.shared_series = true;
  RC_SCOPED(rc_source_release) rc_source *source = create(spec), *twin = create(spec);
  RC_SCOPED(rc_source_release) rc_source *other_task = NULL, *common = NULL;
  assert_ok(rc_source_create(&spec, &PROTOCOL, 1, NULL, &other_task));
  assert_ok(rc_source_create(&spec, &shared, 0, NULL, &common));
  RC_SCOPED(rc_signal_release)
  rc_signal first = draw(source, 5), next = draw(source, 6), again = draw(twin, 5),
            other = draw(other_task, 5), common_a = draw(common, 5), common_b = draw(common, 6);
  const size_t bytes = sizeof(double) * 3 * (TRAINING + CLOSED);
  assert_true(rc_source_about(source)->lyapunov == rc_source_about(twin)->lyapunov);
  assert_memory_equal(first.values, again.values, bytes);
  assert_memory_equal(common_a.values, common_b.values, bytes);
  assert_true(first.values[0] != next.values[0] && first.values[0] != other.values[0]);
}

static void scaling_rests_on_the_training_segment(void **state) {
  (void)state;
  rc_signal_spec spec = built_in("lorenz");
  spec.shift = 0.5;
  RC_SCOPED(rc_source_release) rc_source *by_peak = create(spec);
  spec.scaling = RC_SCALE_STANDARD;
  RC_SCOPED(rc_source_release) rc_source *standard = create(spec);
  RC_SCOPED(rc_signal_release) rc_signal a = draw(by_peak, 0), b = draw(standard, 0);
  for (int i = 0; i < 3; i++) {
    double peak = 0, sum = 0, squares = 0;
    for (int t = 0; t < TRAINING; t++) {
      peak = fmax(peak, fabs(a.values[3 * t + i] - 0.5));
      sum += b.values[3 * t + i] - 0.5;
      squares += pow(b.values[3 * t + i] - 0.5, 2);
    }
    assert_near(peak, 1, 1e-12);
    assert_near(sum / TRAINING, 0, 1e-12);
    assert_near(squares / TRAINING, 1, 1e-12);
  }
  assert_near(judge_truth(by_peak, &a).deviation, judge_truth(standard, &b).deviation, 1e-3);
}

static void valid_time_ends_at_the_first_large_error(void **state) {
  (void)state;
  rc_signal_spec spec = built_in("lorenz");
  spec.scaling = RC_SCALE_STANDARD; /* so that the variances sum to 3 */
  spec.lyapunov = 2;
  RC_SCOPED(rc_source_release) rc_source *source = create(spec);
  RC_SCOPED(rc_signal_release) rc_signal signal = draw(source, 0);
  static double outputs[3 * CLOSED];
  rc_quality quality;
  memcpy(outputs, signal.values + 3 * (TRAINING + 15), sizeof outputs);
  outputs[3 * 20 + 2] += 0.399 * sqrt(3);
  outputs[3 * 50 + 1] -= 0.401 * sqrt(3);
  assert_ok(rc_source_judge(source, &signal, 15, outputs, &quality));
  assert_near(quality.valid_time, 50 * 0.05 * 2, 1e-12);
  for (int at = 3 * 30; at < 3 * CLOSED; at++) outputs[at] = at % 2 ? NAN : INFINITY;
  assert_ok(rc_source_judge(source, &signal, 15, outputs, &quality));
  assert_near(quality.valid_time, 30 * 0.05 * 2, 1e-12);
  assert_near(quality.deviation, 2, 1e-12);
}

static void true_orbits_deviate_as_much_as_the_references(void **state) {
  (void)state;
  const rc_equation far[] = {
      {"x", "10*(y - x)"}, {"y", "(35 - z)*(x - 900) - y + 900"}, {"z", "(x-900)*(y-900) - 8/3*z"}};
  rc_signal_spec only_x = built_in("lorenz");
  only_x.columns = "x";
  const struct {
    rc_signal_spec spec;
    double d0, slack;
  } cases[] = {{built_in("lorenz"), 0.40, 0.03},
               {built_in("rossler"), 0.65, 0.1},
               {built_in("chua"), 0.35, 0.04},
               {typed(3, far, "901, 900, 1"), 0.40, 0.03},
               {only_x, 0.45, 0.15}};
  for (int i = 0; i < RC_COUNT(cases); i++) {
    RC_SCOPED(rc_source_release) rc_source *source = create(cases[i].spec);
    double d0 = 0, deviation = 0;
    for (int attempt = 0; attempt < 10; attempt++) {
      RC_SCOPED(rc_signal_release) rc_signal signal = draw(source, attempt);
      const rc_quality quality = judge_truth(source, &signal);
      d0 += quality.d0 / 10;
      deviation += quality.deviation / 10;
    }
    assert_near(d0, cases[i].d0, cases[i].slack);
    assert_near(deviation, d0, cases[i].slack);
  }
}

static void regular_motion_is_timed_in_steps(void **state) {
  (void)state;
  const rc_equation van_der_pol[] = {{"x", "v"}, {"v", "5*(1 - x^2)*v - x"}};
  const rc_signal_spec specs[] = {typed(2, van_der_pol, "1, 0"),
                                  with(built_in("rossler"), "c", 3.5)};
  for (int i = 0; i < RC_COUNT(specs); i++) {
    RC_SCOPED(rc_source_release) rc_source *source = create(specs[i]);
    RC_SCOPED(rc_signal_release) rc_signal signal = draw(source, 0);
    assert_true(isnan(rc_source_about(source)->lyapunov));
    assert_non_null(strstr(rc_source_about(source)->note, "not chaotic"));
    assert_near(judge_truth(source, &signal).valid_time, CLOSED, 0);
  }
}

static void a_stiff_cycle_is_no_fixed_point(void **state) {
  (void)state;
  rc_signal_spec spec = checked(EQUATIONS({"x", "v"}, {"v", "100*(1 - x^2)*v - x"}), "1, 0");
  spec.dt = 0.0032;
  spec.transient = 19;
  assert_true(try_to_create(spec) == RC_OK || !strstr(rc_error_message(), "fixed point"));
}

static void orbits_without_an_attractor_are_named(void **state) {
  (void)state;
  rc_signal_spec coarse = built_in("lorenz");
  coarse.dt = 0.5;
  const rc_equation slow_spiral[] = {{"x", "-y - 0.01*x"}, {"y", "x - 0.01*y"}};
  const rc_equation idle[] = {{"x", "-y"}, {"y", "x"}, {"w", "1 - w"}};
  assert_refused(try_to_create(coarse), "blows up");
  assert_refused(try_to_create(typed(1, (rc_equation[]){{"x", "x^2"}}, "1")), "blows up: x");
  assert_refused(try_to_create(typed(1, (rc_equation[]){{"x", "sqrt(-x)"}}, "1")), "blows up");
  assert_refused(try_to_create(typed(1, (rc_equation[]){{"x", "0"}}, "1")), "fixed point");
  assert_refused(try_to_create(with(built_in("lorenz"), "rho", 10)), "fixed point");
  assert_refused(try_to_create(typed(2, slow_spiral, "1, 0")), "fixed point");
  assert_refused(try_to_create(typed(1, (rc_equation[]){{"x", "0.01*x"}}, "1")), "x drifts");
  assert_refused(try_to_create(typed(3, idle, "1, 0, 0")), "w settles on a constant");
  assert_refused(try_to_create(checked(EQUATIONS({"x", "x^2"}), "1")), "blows up: x");
  assert_refused(try_to_create(checked(EQUATIONS({"x", "0"}), "1")), "fixed point");
  assert_refused(try_to_create(checked(2, slow_spiral, "1, 0")), "fixed point");
  assert_refused(try_to_create(checked(3, idle, "1, 0, 0")), "w settles on a constant");
  assert_refused(try_to_create(checked(EQUATIONS({"c", "-1e4*s"}, {"s", "1e4*c"}), "1, 0")),
                 "lower dt");
}

static rc_status describe_second(const char *variable, const char *right_side) {
  return describe(typed(2, (rc_equation[]){{"x", "1"}, {variable, right_side}}, "1, 2"));
}

static void mistakes_are_named(void **state) {
  (void)state;
  assert_refused(describe(built_in("lorentz")), "lorenz, rossler, chua");
  assert_refused(describe(with(built_in("rossler"), "rho", 1)), "'rho'; the choices are a, b, c");
  assert_refused(describe(typed(3, LORENZ, "1,1,1")), "dy/dt: 'rho' is not");
  assert_refused(describe(with(typed(3, LORENZ, NULL), "rho", 1)), "no value for x");
  assert_refused(describe(with(typed(3, LORENZ, "1, 2"), "rho", 1)), "no value for z");
  assert_refused(describe(with(typed(3, LORENZ, "1, a, 2"), "rho", 1)), "for y is not a number");
  assert_refused(describe(with(typed(3, LORENZ, "1,2,3,4"), "rho", 1)), "more values");
  assert_refused(describe(with(typed(3, LORENZ, "1,2,3"), "x", 1)), "'x' is named twice");
  assert_refused(describe_second("y", "(x + 1"), "dy/dt");
  assert_refused(describe_second("y", "2 x"), "dy/dt");
  assert_refused(describe_second("y", "0,5*x"), "dy/dt: a comma");
  assert_refused(describe_second("y", "x = 2"), "dy/dt");
  assert_refused(describe_second("y", ""), "dy/dt is missing");
  assert_refused(describe_second("2y", "x"), "'2y' cannot name");
  assert_ok(describe_second("y", "x >= 0 ? min(x, y) : cos(pi*x)"));
  rc_signal_spec spec = built_in("lorenz");
  spec.columns = "x, w";
  assert_refused(describe(spec), "'w'; the choices are x, y, z");
}

static void long_equations_work_and_their_mistakes_are_named(void **state) {
  (void)state;
  static char texts[3][20000];
  rc_equation padded[3];
  for (int i = 0; i < 3; i++) {
    snprintf(texts[i], sizeof texts[i], "z < -99 ? 0 : %-9000s", LORENZ[i].right_side);
    padded[i] = (rc_equation){LORENZ[i].variable, texts[i]};
  }
  assert_true(exponent(with(typed(3, padded, "1,1,1"), "rho", 28)) ==
              exponent(with(typed(3, LORENZ, "1,1,1"), "rho", 28)));
  memset(texts[0], '$', 9000);
  assert_refused(describe_second("y", texts[0]), "dy/dt has a mistake at character 1");
  memset(texts[0], 'q', 9000);
  assert_refused(describe_second("y", texts[0]), "is not a variable");
  memset(texts[0], ' ', sizeof texts[0] - 1);
  assert_refused(describe_second("y", texts[0]), "characters");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(exponents_are_for_each_unit_of_time),
      cmocka_unit_test(typed_systems_agree_with_the_built_in_ones),
      cmocka_unit_test(exponents_are_right_with_nothing_but_the_equations),
      cmocka_unit_test(a_force_keeps_its_amplitude_and_each_orbit_has_its_own_phase),
      cmocka_unit_test(chaotic_orbits_are_independent_and_follow_from_their_attempt),
      cmocka_unit_test(time_drives_a_field_unless_the_user_has_named_it),
      cmocka_unit_test(maps_have_their_exact_exponents),
      cmocka_unit_test(a_map_sees_its_past_and_counts_its_time),
      cmocka_unit_test(a_delay_gives_the_exact_solution_from_the_first_sample),
      cmocka_unit_test(delays_have_their_exponents),
      cmocka_unit_test(a_mistake_is_named_with_its_place),
      cmocka_unit_test(powers_bind_as_on_paper),
      cmocka_unit_test(functions_are_not_those_of_the_c_library),
      cmocka_unit_test(integration_is_of_fourth_order),
      cmocka_unit_test(an_orbit_has_the_same_bits_alone_and_in_a_bundle),
      cmocka_unit_test(a_surrogate_keeps_all_correlations_at_any_length),
      cmocka_unit_test(orbits_follow_from_attempt_and_task),
      cmocka_unit_test(scaling_rests_on_the_training_segment),
      cmocka_unit_test(valid_time_ends_at_the_first_large_error),
      cmocka_unit_test(true_orbits_deviate_as_much_as_the_references),
      cmocka_unit_test(regular_motion_is_timed_in_steps),
      cmocka_unit_test(a_stiff_cycle_is_no_fixed_point),
      cmocka_unit_test(orbits_without_an_attractor_are_named),
      cmocka_unit_test(mistakes_are_named),
      cmocka_unit_test(long_equations_work_and_their_mistakes_are_named),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
