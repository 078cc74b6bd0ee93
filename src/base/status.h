/* Failing with a message, and passing a failure up. */
#pragma once

#include "rc/status.h"

enum { RC_MESSAGE_BYTES = 2048 };

/* The arguments may include rc_error_message(), to put a context around it. */
void rc_error_set(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define RC_FAIL(status, ...) (rc_error_set(__VA_ARGS__), (status))

#define RC_REQUIRE(condition, status, ...)                                                         \
  do {                                                                                             \
    if (!(condition)) return RC_FAIL(status, __VA_ARGS__);                                         \
  } while (0)

#define RC_TRY(call)                                                                               \
  do {                                                                                             \
    const rc_status rc_tried_ = (call);                                                            \
    if (rc_tried_ != RC_OK) return rc_tried_;                                                      \
  } while (0)

/* As RC_TRY, with "context: " put before the message. */
#define RC_TRY_IN(call, context)                                                                   \
  do {                                                                                             \
    const rc_status rc_tried_ = (call);                                                            \
    RC_REQUIRE(rc_tried_ == RC_OK, rc_tried_, "%s: %s", (context), rc_error_message());            \
  } while (0)
