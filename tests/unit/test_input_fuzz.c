/* Seeded random inputs for the parsers. RC_FUZZ_ROUNDS asks for a longer run. */
#include "base/memory.h"
#include "base/text.h"
#include "config/study.h"
#include "scratch_file.h"
#include "table/table.h"

enum { ROOM = 8192 };

static int rounds(void) {
  const char *asked = getenv("RC_FUZZ_ROUNDS");
  return asked ? (int)strtol(asked, NULL, 10) : 3000;
}

static int below(size_t count) {
  static unsigned short seed[3] = {1, 2, 3};
  return (int)(nrand48(seed) / 16 % count);
}

#define ONE_OF(...)                                                                                \
  ((const char *[]){__VA_ARGS__})[below(RC_COUNT(((const char *[]){__VA_ARGS__})))]

/* Replaces a few stretches by syntax, by any byte, or by another stretch. */
static void mutate(const char *original, char text[ROOM]) {
  snprintf(text, ROOM, "%s", original);
  for (int edits = 1 + below(4); edits; edits--) {
    const int length = (int)strlen(text), at = below(length + 1), kind = below(4);
    const int skipped = below(3) ? below(2) : below(12);
    char added[48] = "", before[ROOM];
    if (kind == 0) added[0] = (char)below(256);
    if (kind == 1) snprintf(added, 1 + below(sizeof added), "%s", text + below(length + 1));
    if (kind == 2)
      snprintf(added, sizeof added, "%s",
               ONE_OF("\n", "\r", "\t", " ", ",", ";", "#", " # ", "\"", "'", "\\", "\\x0A", "[",
                      "]", "(", "=", ":", ".", "*", "-", "0", "e99", "nan", "\xC2\xA0",
                      "\xEF\xBB\xBF"));
    memcpy(before, text, length + 1);
    snprintf(text, ROOM, "%.*s%s%s", at, before, added, before + RC_MIN(at + skipped, length));
  }
}

static void a_mutated_study_is_refused_or_reads_back(void **state) {
  (void)state;
  static const char *const seeds[] = {
      "[ensemble]\nseed = 7 ; c\n[task.a b]\nsystem = lorenz\nparam.rho = 28\nfit_range = 4:100\n"
      "[task.param]\nfile = \"d #1.csv\"\ncolumns = \"a, b\", 2\nrows = 2:900\n[switch]\nfrom = a "
      "b\n"
      "to = param\n[parallel]\nwall_time = 1:30:00\n[search]\ntask.*.shift = 0:1\n",
      "[task.s]\nvariables = x, y\ndx/dt = y\ndy/dt = x > 0 ? -k : min(x, y)\nparam.k = 1,5\n"
      "start = 1, 0\n[sweep]\ntask.dx/dt = y, \"min(y, 1)\"\ntask.s.param.k = 1; 2,5\n",
      "[task.f]\nfile = a\n[sweep]\ntask.file = a, 'b,c'\ntask.window = 20,400\n"
      "task.columns = \"1, 2\", x\n[search]\ntraining.noise = off\ntraining.ridge = 1e-8:1 log\n"};
  int accepted = 0;
  for (int round = 0; round < rounds(); round++) {
    char text[ROOM];
    mutate(seeds[round % RC_COUNT(seeds)], text);
    RC_SCOPED(rc_study_release) rc_study *study = NULL, *again = NULL;
    RC_AUTO char *first = NULL, *second = NULL;
    const rc_status status = rc_study_parse(text, "fuzz", &study);
    if (status != RC_OK) {
      assert_refused(status, "fuzz");
      continue;
    }
    accepted++;
    assert_ok(rc_study_text(study, &first));
    if (rc_study_parse(first, "stored", &again)) fail_msg("%s\n%s", rc_error_message(), text);
    assert_ok(rc_study_text(again, &second));
    assert_string_equal(first, second);
  }
  assert_in_range(accepted, rounds() / 50, rounds() - rounds() / 50);
}

typedef struct {
  int rows, columns;
  double values[12 * 4];
  char text[ROOM];
  const char *wanted;
  int cell_starts[12 * 4];
} sample;

/* A table in some mixture of the ways that people save one. */
static void draw_table(sample *table) {
  const char *separator = ONE_OF(",", ", ", ";", "; ", "\t", " ", "   "),
             *quote = ONE_OF("", "", "\"");
  const char *line_end = ONE_OF("\n", "\r\n", "\r");
  const bool comma = below(2) && (*separator != ',' || *quote), header = below(2);
  const char *label = below(3) ? NULL : ONE_OF("2020-01-31", "north", "\"a, b\"");
  *table = (sample){.rows = 3 + below(10), .columns = 1 + below(4)};
  if (label) table->wanted = (const char *[]){"2", "2,3", "2,3,4", "2,3,4,5"}[table->columns - 1];
  char *end = table->text;
  if (!below(3)) end += sprintf(end, "%s%s", ONE_OF("A longer title here", "# 1, 2"), line_end);
  if (header && label) end += sprintf(end, "label%s", separator);
  for (int i = 0; header && i < table->columns; i++)
    end +=
        sprintf(end, "%sx%d%s%s", quote, i, quote, i + 1 < table->columns ? separator : line_end);
  for (int i = 0; i < table->rows * table->columns; i++) {
    if (label && i % table->columns == 0) end += sprintf(end, "%s%s", label, separator);
    table->values[i] = (below(40000) - 9000) / 100.0;
    /* A column that counts, such as 296,52 297,27 298,67, cannot be told from a histogram. */
    if (table->columns == 1 && i == 2) table->values[i] = table->values[0];
    table->cell_starts[i] = (int)(end - table->text + strlen(quote));
    char *cell = end;
    end += sprintf(end, "%s%.2f%s", quote, table->values[i], quote);
    if (comma) *strchr(cell, '.') = ',';
    end = stpcpy(end, (i + 1) % table->columns ? separator : line_end);
  }
}

static void a_table_is_read_exactly_and_a_typo_never_costs_a_row(void **state) {
  (void)state;
  int accepted = 0;
  for (int round = 0; round < rounds(); round++) {
    sample drawn;
    RC_SCOPED(rc_table_release) rc_table table = {0}, mistyped = {0};
    draw_table(&drawn);
    const int count = drawn.rows * drawn.columns;
    if (rc_table_read(save(drawn.text), drawn.wanted, &table) != RC_OK) {
      if (!strstr(rc_error_message(), "add a header"))
        fail_msg("%s\n%s", rc_error_message(), drawn.text);
      continue;
    }
    accepted++;
    if (table.rows != (size_t)drawn.rows || table.columns != drawn.columns ||
        memcmp(table.values, drawn.values, count * sizeof(double)) != 0)
      fail_msg("misread:\n%s", drawn.text);
    const int cell = below(2) ? below(drawn.columns) : below(count);
    drawn.text[drawn.cell_starts[cell] + below(4)] = *ONE_OF("x", "O", "l", "?", "/", "_");
    if (rc_table_read(save(drawn.text), drawn.wanted, &mistyped) == RC_OK)
      fail_msg("the typo went unnoticed:\n%s", drawn.text);
  }
  assert_true(accepted > 0.9 * rounds());
}

static void a_mutated_table_is_refused_or_finite(void **state) {
  (void)state;
  for (int round = 0; round < rounds(); round++) {
    sample drawn;
    char text[ROOM], wanted[ROOM];
    RC_SCOPED(rc_table_release) rc_table table = {0};
    draw_table(&drawn);
    if (below(2)) drawn.text[below(60)] = 0;
    mutate(drawn.text, text);
    mutate("x0, 2", wanted);
    const rc_status status = rc_table_load(
        save(text), (rc_table_request){.columns = below(4) ? drawn.wanted : wanted}, &table);
    if (status != RC_OK) assert_refused(status, scratch_path);
    if (status == RC_OK) assert_true(table.rows && table.columns);
    for (size_t i = 0; i < table.rows * table.columns; i++) assert_true(isfinite(table.values[i]));
  }
}

static void assert_like_strtod(const char *text) {
  double value;
  assert_true(rc_parse_decimal(text, text + strlen(text), '.', &value));
  if (value != strtod(text, NULL)) fail_msg("%s gave %a", text, value);
}

static void numbers_have_the_bits_of_strtod(void **state) {
  (void)state;
  assert_like_strtod("9007199254740993"); /* halfway between two doubles */
  assert_like_strtod("-1.250000000000000111e+03");
  assert_like_strtod("18446744073709551617");
  assert_like_strtod("1e-100");
  static const char *const faulty[] = {"", "-", "1e", "1e+", "1e+x1", "1e+1x", "1..2", "1.2.3"};
  for (int i = 0; i < RC_COUNT(faulty); i++)
    assert_false(rc_parse_decimal(faulty[i], strchr(faulty[i], 0), '.', &(double){0}));
  assert_like_strtod("4.9e-324");
  assert_like_strtod("1.7976931348623157e308");
  for (int round = 0; round < 30 * rounds(); round++) {
    char text[64];
    const double low =
        ldexp(1 + below(1 << 26) / 67108864.0 + below(1 << 26) / 0x1p52, below(200) - 100);
    /* Double rounding errs only close to the midpoints. */
    const long double midpoint = ((long double)low + nextafter(low, INFINITY)) / 2;
    snprintf(text, sizeof text, "%.*Lg", below(2) ? 19 : 1 + below(24), midpoint);
    assert_like_strtod(text);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_mutated_study_is_refused_or_reads_back),
      cmocka_unit_test(a_table_is_read_exactly_and_a_typo_never_costs_a_row),
      cmocka_unit_test(a_mutated_table_is_refused_or_finite),
      cmocka_unit_test(numbers_have_the_bits_of_strtod),
  };
  return cmocka_run_group_tests(tests, make_scratch_folder, remove_scratch_folder);
}
