#include <unistd.h>

#include "check.h"
#include "journal/journal.h"

/* A pipe takes records, but cannot make them durable. */
static void a_sync_that_fails_in_the_background_is_told(void **state) {
  (void)state;
  int ends[2];
  assert_int_equal(pipe(ends), 0);
  rc_journal journal = {.path = "pipe", .descriptor = ends[1]};
  assert_ok(rc_journal_append(&journal, 1, 0, 0, "a", 1));
  assert_ok(rc_journal_start_sync(&journal));
  assert_int_equal(rc_journal_append(&journal, 1, 1, 0, "b", 1), RC_FAILED);
  assert_non_null(strstr(rc_error_message(), "cannot write pipe"));
  rc_journal_release(&journal);
  close(ends[0]);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_sync_that_fails_in_the_background_is_told)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
