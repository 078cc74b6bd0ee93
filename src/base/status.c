#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local char message[RC_MESSAGE_BYTES];

const char *rc_error_message(void) {
  return message;
}

const char *rc_version(void) {
  return RC_VERSION;
}

void rc_free(void *memory) {
  free(memory);
}

void rc_error_set(const char *format, ...) {
  char composed[sizeof message] = "";
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(composed, sizeof composed, format, arguments);
  va_end(arguments);
  memcpy(message, composed, sizeof message);
}
