#include "base/memory.h"
#include "config/study.h"
#include "scratch_file.h"

#define STUDY RC_SCOPED(rc_study_release) __attribute__((unused)) rc_study
#define LORENZ "[task.a]\nsystem = lorenz\n"
#define TWO_TASKS LORENZ "[task.b]\nsystem = rossler\n"
#define OWN "[task.a]\nvariables = x, Y\nstart = 1, 0\ndx/dt = Y\n"
#define SET(...) ((const char *[]){__VA_ARGS__, NULL})

static rc_status read_study(const char *text, const char *const *overrides, rc_study **study) {
  int count = 0;
  while (overrides && overrides[count]) count++;
  return rc_study_read(save(text), count, overrides, study);
}

/* Also checks that the resolved study reads back to itself, at every point. */
static rc_study *load(const char *text, const char *const *overrides, rc_settings *first) {
  rc_study *study = NULL;
  STUDY *again = NULL;
  RC_AUTO char *resolved = NULL, *resolved_again = NULL;
  assert_ok(read_study(text, overrides, &study));
  assert_ok(rc_study_text(study, &resolved));
  assert_ok(rc_study_parse(resolved, "stored", &again));
  assert_ok(rc_study_text(again, &resolved_again));
  assert_string_equal(resolved, resolved_again);
  for (int point = rc_study_point_count(study) - 1; point >= 0; point--) {
    rc_settings other;
    char why[256];
    rc_study_point(study, point, first);
    rc_study_point(again, point, &other);
    for (int effect = 0; effect < 3; effect++)
      if (rc_settings_differ(first, &other, effect, why, sizeof why)) fail_msg("%s", why);
  }
  return study;
}

static void defaults_are_those_of_the_lorenz_study(void **state) {
  (void)state;
  rc_settings s;
  STUDY *study = load(LORENZ, NULL, &s);
  assert_true(s.ensemble.replicas == 500 && s.protocol.seed == 1 && !s.protocol.shared_series);
  assert_true(s.reservoir.nodes == 2000 && s.reservoir.density == 0.4 && s.reservoir.leak == 0.85);
  assert_true(s.reservoir.symmetric && s.reservoir.weights == RC_WEIGHTS_INT8);
  assert_true(s.training.ridge == 1e-7 && s.training.noise == 0 && !s.protocol.training_steps);
  assert_true(isnan(s.protocol.min_valid_time) && isnan(s.tasks[0].signal.dt));
  assert_true(s.tasks[0].window == 150 && s.tasks[0].clusters.threshold == 0.98);
  assert_true(s.output.networks == RC_AUTOMATIC && s.parallel.wall_time == 0);
  assert_true(rc_study_axis_count(study) == 0 && rc_study_point_count(study) == 1);
  /* Only the task's name and system differ from the defaults, so new settings must not change it.
   */
  assert_int_equal(rc_settings_fingerprint(&s, RC_AFFECTS_RUN, 0), 0xCBF29CE484222325);
  assert_int_equal(rc_settings_fingerprint(&s, RC_AFFECTS_CENSUS, 0), 0xCBF29CE484222325);
  uint64_t hash = 0xCBF29CE484222325;
  const char hashed[] = "a\0task 0\0system\0lorenz";
  for (size_t i = 0; i < sizeof hashed; i++) hash = (hash ^ hashed[i]) * 0x100000001B3;
  assert_int_equal(rc_settings_fingerprint(&s, RC_AFFECTS_REPLICAS, 0), hash);
}

static void every_way_of_saving_gives_the_same_study(void **state) {
  (void)state;
  static char long_comment[6000];
  snprintf(long_comment, sizeof long_comment,
           "[reservoir]\nnodes = 300 ;%*s = 1\nleak = .5\nsymmetric = 0\n" LORENZ, 5000, "bias");
  const char *const texts[] = {
      "[reservoir]\nnodes = 300\nleak = 0.5\nsymmetric = false\n" LORENZ,
      "\xEF\xBB\xBF[reservoir]\r\nnodes=300\r\nleak=5e-1\r\nsymmetric=no\r\n" LORENZ,
      "[task.a]\rsystem = lorenz\r[reservoir]\rnodes = 3e2\rleak = 0,5\rsymmetric = Off",
      "# title\n\n  [ Reservoir ] ; why\n\tNODES : 300# c\n   Leak = \"0.5\" # c\n"
      "  symmetric = 'FALSE';c\n[sweep]\n[fit]\n[Task.\"a\"]\n  System = \"lorenz\" ; \"c\n",
      long_comment,
  };
  RC_AUTO char *clean = NULL;
  for (int i = 0; i < RC_COUNT(texts); i++) {
    rc_settings s;
    STUDY *study = load(texts[i], NULL, &s);
    assert_true(s.reservoir.nodes == 300 && s.reservoir.leak == 0.5 && !s.reservoir.symmetric);
    RC_AUTO char *text = NULL;
    assert_ok(rc_study_text(study, i ? &text : &clean));
    if (i) assert_string_equal(text, clean);
  }
}

static void faults_are_named_with_their_line(void **state) {
  (void)state;
  static const char *const examples[][2] = {
      {"", "has no task"},
      {"nodes = 5\n" LORENZ, "in:1: 'nodes = 5' stands outside"},
      {LORENZ "[resevoir]\n", "in:3: unknown section [resevoir]; did you mean [reservoir]?"},
      {LORENZ "[reservoir\n", "in:3: the heading lacks"},
      {LORENZ "[reservoir]\nndoes = 5\n",
       "in:4: unknown key 'ndoes' in [reservoir]; did you mean 'nodes'"},
      {LORENZ "[reservoir]\nradius = 1\n", "did you mean 'spectral_radius'"},
      {LORENZ "[reservoir]\nridge = 1\n", "did you mean 'ridge' in [training]"},
      {LORENZ "sigma = 10\n", "param.NAME"},
      {LORENZ "a = 10\n", "param.NAME, an equation dNAME/dt"},
      {LORENZ "x' = y\n", "derivative as 'dx/dt = ...'"},
      {LORENZ "x′ = y\n", "derivative as 'dx/dt = ...'"},
      {LORENZ "x_dot = y\n", "derivative as 'dx/dt = ...'"},
      {LORENZ "dx / dt = y\n", "derivative as 'dx/dt = ...'"},
      {LORENZ "x[n+1] = y\n", "map as 'next.x = ...'"},
      {LORENZ "window(s) = 9\n", "did you mean 'window'?"},
      {LORENZ "window 5\n", "in:3: expected key = value"},
      {LORENZ "dt = 1\n\nDT = 1\n", "in:5: task.a.dt is repeated"},
      {LORENZ "[fit]\n[FIT]\n", "in:4: this section is repeated; it began on line 3"},
      {LORENZ LORENZ, "in:3: this section is repeated"},
      {LORENZ "[reservoir]\nleak = 0\n",
       "in:4: reservoir.leak: must be a number above 0 and up to 1"},
      {LORENZ "[reservoir]\nleak = nan\n", "not 'nan'"},
      {LORENZ "[reservoir]\nleak =\n", "the value is missing"},
      {LORENZ "[reservoir]\nnodes = 65537\n", "from 2 to 65536"},
      {LORENZ "[reservoir]\nnodes = 20.5\n", "a whole number"},
      {LORENZ "[reservoir]\nnodes = 2.000\n", "ambiguous"},
      {LORENZ "[reservoir]\nnodes = 800; 2000\n", "not '800; 2000'"},
      {LORENZ "transient = 1,500\n", "ambiguous"},
      {LORENZ "[ensemble]\nseed = -1\n", "in:4: ensemble.seed"},
      {LORENZ "[ensemble]\nseed = 18446744073709551616\n", "in:4: ensemble.seed"},
      {LORENZ "[parallel]\nwall_time = 1:30\n", "such as 90m"},
      {LORENZ "rule = chain\n", "must be leader or components"},
      {LORENZ "fit_range = 9:4\n", "in:3: task.a.fit_range"},
      {LORENZ "start = \"1, 2\n", "never closed"},
      {"[task]\n", "needs a name"},
      {"[task.a/b]\n", "may not hold"},
      {"[task.\xFF]\n", "UTF-8"},
      {"[task.a]\n", "in:1: task a: it needs one of"},
      {LORENZ "file = x\n", "in:3: task a: it may have only one"},
      {LORENZ "rows = 1:5\n", "in:3: task a: 'rows' is for"},
      {"[task.a]\nfile = x\nrows = 5:1\n", "in:3: task.a.rows"},
      {"\n[task.a]\nsystem = lorentz\n", "in:2: task a:"},
      {OWN, "in:2: task a: the variable Y has no line"},
      {OWN "dy/dt = 1\n", "in:5: task.a.dy/dt: y is not listed"},
      {OWN "dY/dt = 1 +\n", "in:1: task a:"},
      {LORENZ "[training]\nsteps = 100\n", "in:4: training.steps (100) must be more than"},
      {LORENZ "window = 5101\n", "in:3: task a: window_start + window"},
      {LORENZ "[reservoir]\nnodes = 2\n[parallel]\nranks_per_replica = 3\n", "in:6: parallel."},
      {TWO_TASKS "[switch]\nfrom = a\n", "in:6: a switch needs"},
      {TWO_TASKS "[switch]\nfrom = a\nto = a\n", "two different tasks"},
      {TWO_TASKS "[switch]\nfrom = c\nto = a\n", "in:6: switch.from: there is no task 'c'"},
      {LORENZ "[sweep]\nnodes = 5\n", "did you mean 'reservoir.nodes'"},
      {LORENZ "[sweep]\ntask.c.dt = 1\n", "in:4: there is no task 'c'"},
      {LORENZ "[sweep]\nsearch.seeds = 1, 2\n", "cannot be swept"},
      {LORENZ "[sweep]\ntask.dt = 0.1, 1e-1\n", "0.1 is listed twice"},
      {LORENZ "[sweep]\ntask.dt =\n", "the value is missing"},
      {LORENZ "[sweep]\ntraining.noise = 0,001\n", "ambiguous"},
      {LORENZ "[sweep]\ntask.shift = 0,1, 2,3\n", "ambiguous"},
      {LORENZ "[sweep]\ntask.dt = 1\ntask.a.dt = 2\n", "in:5: task.a.dt is repeated"},
      {LORENZ "[sweep]\ntraining.steps = 200, 50\n", "(where the sweep has training.steps = 50)"},
      {LORENZ "[search]\nreservoir.leak = 0.5:2\n", "in:4: reservoir.leak: must be"},
      {LORENZ "[search]\nreservoir.leak = 0.5:0.1\n", "must rise"},
      {LORENZ "[search]\ntraining.noise = 0:1 log\n", "above 0"},
      {LORENZ "[search]\ntask.threshold = 0.5:1\n", "can be searched"},
  };
  for (int i = 0; i < RC_COUNT(examples); i++) {
    STUDY *study = NULL;
    if (read_study(examples[i][0], NULL, &study) == RC_OK) fail_msg("read:\n%s", examples[i][0]);
    assert_refused(read_study(examples[i][0], NULL, &study), examples[i][1]);
  }
}

static void limits_are_refused(void **state) {
  (void)state;
  STUDY *study = NULL;
  char text[4096] = "", *end = text;
  for (int i = 0; i <= RC_MAX_TASKS; i++) end += sprintf(end, "[task.t%d]\nsystem = lorenz\n", i);
  assert_refused(read_study(text, NULL, &study), "in:65: a study may have at most 32 tasks");
  end = stpcpy(text, LORENZ "[sweep]\n");
  for (int axis = 0; axis < 2; axis++) {
    end = stpcpy(end, axis ? "\ntask.label = 0" : "task.shift = 0");
    for (int i = 1; i <= 100; i++) end += sprintf(end, ", %d", i);
  }
  assert_refused(read_study(text, NULL, &study), "at most 10000 points");
  assert_int_equal(truncate(scratch_path, RC_MAX_STUDY_BYTES + 1), 0);
  assert_refused(rc_study_read(scratch_path, 0, NULL, &study), "limit of 4 MB");
  assert_refused(rc_study_read(scratch_folder, 0, NULL, &study), "Is a directory");
}

static void values_of_every_type_arrive(void **state) {
  (void)state;
  rc_settings s;
  STUDY *study =
      load("[task.<b> ö=:#]\ndY/dt = x > 0 ? -k*x : min(x, K) # spring\ndx/dt = Y\n"
           "variables = x Y\nstart = 1, 0\nparam.k = 2\nParam.K = 0.1\n"
           "[task.b]\nfile = d.csv\nrows = 5:\ncolumns = \"a, b\", c\nrule = Components\n"
           "correlation = absolute\nfit_range = 4:\n[ensemble]\nseries = shared\n"
           "seed = 18446744073709551615\n[reservoir]\nleak = 0.30000000000000004\n",
           SET("task.<b> ö=:#.label=0.25"), &s);
  const rc_signal_spec *own = &s.tasks[0].signal, *file = &s.tasks[1].signal;
  assert_int_equal(rc_settings_find_task(&s, "<b> ö=:#"), 0);
  assert_true(s.tasks[0].label == 0.25 && own->equation_count == 2 && own->parameter_count == 2);
  assert_string_equal(own->equations[1].variable, "Y");
  assert_string_equal(own->equations[1].right_side, "x > 0 ? -k*x : min(x, K)");
  assert_true(!strcmp(own->parameters[0].name, "K") && own->parameters[0].value == 0.1);
  assert_true(file->first_row == 5 && file->last_row == 0);
  assert_string_equal(file->columns, "\"a, b\", c");
  assert_true(s.tasks[1].clusters.absolute && s.tasks[1].clusters.rule == RC_RULE_COMPONENTS);
  assert_true(s.tasks[1].fit_range.low == 4 && !s.tasks[1].fit_range.bounded);
  assert_true(s.protocol.shared_series && s.protocol.seed == UINT64_MAX);
  assert_true(s.reservoir.leak == 0.1 + 0.2);
  const char *const times[] = {"5400", "90m", "1,5 h", "1:30:00"};
  for (int i = 0; i < RC_COUNT(times); i++) {
    char text[100];
    snprintf(text, sizeof text, LORENZ "[parallel]\nwall_time = %s", times[i]);
    STUDY *timed = load(text, NULL, &s);
    assert_true(s.parallel.wall_time == 5400);
  }
}

static void paths_are_absolute_and_keep_every_byte(void **state) {
  (void)state;
  rc_settings s;
  STUDY *study = load("[task.a]\nfile = ./run#1;2.h5:/x # the data\n", NULL, &s);
  char expected[PATH_MAX + 300], here[PATH_MAX], all[256] = "";
  snprintf(expected, sizeof expected, "%s/run#1;2.h5:/x", scratch_folder);
  assert_string_equal(s.tasks[0].signal.file, expected);
  for (int i = 1; i < 256; i++) all[i - 1] = (char)i;
  snprintf(expected, sizeof expected, "task.file=a%s #\\x41\\\"", all);
  STUDY *odd = load("[task.a]\n", SET(expected), &s);
  snprintf(expected, sizeof expected, "%s/a%s #\\x41\\\"", getcwd(here, sizeof here), all);
  assert_string_equal(s.tasks[0].signal.file, expected);
}

static void overrides_replace_the_file(void **state) {
  (void)state;
  rc_settings s;
  STUDY *study = load(TWO_TASKS "window = 0\n[sweep]\nreservoir.nodes = 10, 20\n",
                      SET("task.window=20", "task.b.window = 30", "task.*.shift=1",
                          "reservoir.nodes=40", "Reservoir.Nodes=50"),
                      &s);
  assert_true(s.tasks[0].window == 20 && s.tasks[1].window == 30 && s.tasks[1].signal.shift == 1);
  assert_true(s.reservoir.nodes == 50 && !rc_study_axis_count(study));
  STUDY *swept = load(LORENZ, SET("sweep.task.param.rho=28,35", "search.task.shift=0:1"), &s);
  assert_int_equal(rc_study_point_count(swept), 2);
  STUDY *none = NULL;
  assert_refused(read_study(LORENZ, SET("reservoir.nodes=1"), &none), "--set: reservoir.nodes");
  assert_refused(read_study(LORENZ, SET("reservoir.nodes"), &none), "section.key = value");
  assert_refused(read_study(TWO_TASKS "[sweep]\ntask.dt = 0.1, 0.2", SET("task.a.dt=1"), &none),
                 "varied for every task");
}

static void a_sweep_is_a_grid(void **state) {
  (void)state;
  rc_settings s;
  STUDY *study = load("[sweep]\nreservoir.leak = 0,5; 0,75\ntask.a.dY/dt = -x, min(x, 1), 0\n"
                      "task.fit_range = \"2:60, auto,\"\n" OWN,
                      NULL, &s);
  assert_true(rc_study_axis_count(study) == 3 && rc_study_point_count(study) == 12);
  assert_string_equal(rc_study_axis_key(study, 1), "task.a.dY/dt");
  assert_string_equal(rc_study_axis_value(study, 0, 6), "0.75");
  for (int point = 0; point < 12; point++) {
    rc_study_point(study, point, &s);
    assert_true(s.reservoir.leak == (point < 6 ? 0.5 : 0.75) && s.output.networks == 1);
    assert_string_equal(s.tasks[0].signal.equations[1].right_side,
                        SET("-x", "min(x, 1)", "0")[point / 2 % 3]);
    assert_int_equal(s.tasks[0].fit_range.automatic, point % 2);
  }
}

static void measured_series_have_their_own_defaults(void **state) {
  (void)state;
  rc_settings s;
  STUDY *study = load("[task.a]\nfile = x\n[sweep]\ntask.window = 100, 120\n", NULL, &s);
  assert_true(s.training.noise == 0.01 && s.tasks[0].window_start == 100);
  assert_int_equal(s.protocol.validation_steps, 150);
  STUDY *given = load("[task.a]\nfile = x\n", SET("training.noise=0", "task.window_start=50"), &s);
  assert_true(s.training.noise == 0 && s.protocol.validation_steps == 150 &&
              s.tasks[0].window_start == 50);
  STUDY *mixed = load(LORENZ "[task.b]\nfile = x\n", NULL, &s);
  assert_true(s.training.noise == 0 && s.protocol.validation_steps == 6000);
}

static void search_ranges_lie_over_the_defaults(void **state) {
  (void)state;
  rc_settings s;
  const rc_search_range *ranges;
  STUDY *study = load(LORENZ "[search]\ntask.param.rho = 20 : 40\nreservoir.density = off\n"
                             "reservoir.input_scale = 0.1:10 LOG\n",
                      NULL, &s);
  assert_int_equal(rc_study_search_ranges(study, &ranges), 6);
  assert_string_equal(ranges[0].key, "reservoir.input_scale");
  assert_true(ranges[0].low == 0.1 && ranges[0].high == 10 && ranges[0].logarithmic);
  assert_true(ranges[3].low == 1e-8 && ranges[3].logarithmic && !ranges[5].logarithmic);
  assert_ok(rc_settings_set_number(&s, ranges[5].key, 1.0 / 3));
  assert_true(s.tasks[0].signal.parameters[0].value == 1.0 / 3);
  assert_ok(rc_settings_set_number(&s, "reservoir.nodes", 99.6));
  assert_int_equal(s.reservoir.nodes, 100);
  assert_refused(rc_settings_set_number(&s, "reservoir.leak", NAN), "reservoir.leak");
  assert_refused(rc_settings_set_number(&s, "task.rule", 1), "not a number");
  assert_ok(rc_settings_set_number(&s, "training.steps", 50));
  assert_refused(rc_settings_check(&s), "washout");
}

static void a_change_alters_only_the_fingerprint_of_its_effect(void **state) {
  (void)state;
  const char *const *changes[] = {
      SET("ensemble.seed=2", "ensemble.accept=all", "reservoir.nodes=9", "training.ridge=0",
          "validation.min_valid_time=2", "task.b.param.c=5.7", "task.b.dt=0.05", "task.b.label=1",
          "diagnostics.exponents=true", "parallel.ranks_per_replica=2"),
      SET("task.b.window=9", "task.b.window_start=9", "task.b.threshold=0.5",
          "task.b.rule=components", "task.b.correlation=absolute", "diagnostics.control=no",
          "diagnostics.spectra=yes"),
      SET("ensemble.replicas=9", "ensemble.give_up_after=9", "task.b.fit_range=2:9",
          "fit.resamples=0", "output.networks=0", "parallel.wall_time=1h", "search.trials=9")};
  rc_settings a, b;
  char why[256];
  STUDY *base = load("[ensemble]\ndefaults = fixed\n" TWO_TASKS, NULL, &a);
  for (int changed = 0; changed < 3; changed++)
    for (const char *const *change = changes[changed]; *change; change++) {
      STUDY *other = load("[ensemble]\ndefaults = fixed\n" TWO_TASKS, SET(*change), &b);
      for (int effect = 0; effect < 3; effect++) {
        assert_int_equal(rc_settings_fingerprint(&a, effect, 1) !=
                             rc_settings_fingerprint(&b, effect, 1),
                         effect == changed);
        assert_int_equal(rc_settings_differ(&b, &a, effect, why, sizeof why), effect == changed);
      }
    }
  STUDY *other = load("[ensemble]\ndefaults = fixed\n" TWO_TASKS, SET("task.b.window=9"), &b);
  assert_int_equal(rc_settings_fingerprint(&a, RC_AFFECTS_CENSUS, 0),
                   rc_settings_fingerprint(&b, RC_AFFECTS_CENSUS, 0));
  assert_true(rc_settings_differ(&a, &b, RC_AFFECTS_CENSUS, why, sizeof why));
  assert_string_equal(why, "task.b.window is 9, not 150");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(defaults_are_those_of_the_lorenz_study),
      cmocka_unit_test(every_way_of_saving_gives_the_same_study),
      cmocka_unit_test(faults_are_named_with_their_line),
      cmocka_unit_test(limits_are_refused),
      cmocka_unit_test(values_of_every_type_arrive),
      cmocka_unit_test(paths_are_absolute_and_keep_every_byte),
      cmocka_unit_test(overrides_replace_the_file),
      cmocka_unit_test(a_sweep_is_a_grid),
      cmocka_unit_test(measured_series_have_their_own_defaults),
      cmocka_unit_test(search_ranges_lie_over_the_defaults),
      cmocka_unit_test(a_change_alters_only_the_fingerprint_of_its_effect),
  };
  return cmocka_run_group_tests(tests, make_scratch_folder, remove_scratch_folder);
}
