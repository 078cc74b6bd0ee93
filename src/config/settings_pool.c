#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "config/settings_table.h"

struct rc_pool {
  rc_pool *older;
  max_align_t bytes[];
};

rc_status rc_pool_keep(rc_pool **pool, const void *source, size_t bytes, void *copy) {
  rc_pool *block = calloc(1, sizeof *block + bytes);
  RC_REQUIRE(block, RC_FAILED, "out of memory while reading the study");
  block->older = *pool;
  *pool = block;
  void *kept = block->bytes;
  if (source) memcpy(kept, source, bytes);
  memcpy(copy, &kept, sizeof kept);
  return RC_OK;
}

rc_status rc_pool_print(rc_pool **pool, char **text, const char *format, ...) {
  RC_AUTO char *printed = NULL;
  va_list arguments;
  va_start(arguments, format);
  const int length = vasprintf(&printed, format, arguments);
  va_end(arguments);
  if (length < 0) printed = NULL;
  RC_REQUIRE(printed, RC_FAILED, "out of memory while reading the study");
  return rc_pool_keep(pool, printed, (size_t)length + 1, text);
}

void rc_pool_release(rc_pool **pool) {
  for (rc_pool *block = *pool, *older; block; block = older) {
    older = block->older;
    free(block);
  }
  *pool = NULL;
}
