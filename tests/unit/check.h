/* What every unit test includes: cmocka, and assertions that show the numbers or the message. */
#pragma once

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/status.h"

#define assert_ok(call)                                                                            \
  do {                                                                                             \
    if ((call) != RC_OK) fail_msg("%s", rc_error_message());                                       \
  } while (0)

#define assert_refused(call, words)                                                                \
  do {                                                                                             \
    assert_int_equal((call), RC_BAD_INPUT);                                                        \
    if (!strstr(rc_error_message(), (words)))                                                      \
      fail_msg("'%s' lacks '%s'", rc_error_message(), (words));                                    \
  } while (0)

#define assert_near(actual, expected, tolerance)                                                   \
  do {                                                                                             \
    const double actual_ = (actual), expected_ = (expected);                                       \
    if (!(fabs(actual_ - expected_) <= (tolerance)))                                               \
      fail_msg("%s is %.15g, not %.15g", #actual, actual_, expected_);                             \
  } while (0)
