#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

void *rc_allocate(size_t count, size_t item_bytes) {
  size_t bytes;
  if (__builtin_mul_overflow(count, item_bytes, &bytes) || bytes > (size_t)1 << 62) return NULL;
  const size_t alignment = bytes >= HUGE_PAGE / 2 ? HUGE_PAGE : CACHE_LINE;
  const size_t padded = (RC_MAX(bytes, 1) + alignment - 1) / alignment * alignment;
  void *memory = aligned_alloc(alignment, padded);
  if (!memory) return NULL;
  /* A matrix walked at every step would otherwise miss the TLB every 4 kB. */
  if (alignment == HUGE_PAGE) madvise(memory, padded, MADV_HUGEPAGE);
  return memset(memory, 0, bytes);
}

rc_status rc_resize_at(void *address, size_t count, size_t item_bytes) {
  void *pointer;
  memcpy(&pointer, address, sizeof pointer);
  pointer = reallocarray(pointer, RC_MAX(count, 1), item_bytes);
  RC_REQUIRE(pointer, RC_FAILED, "out of memory: no room for %zu items of %zu bytes", count,
             item_bytes);
  memcpy(address, &pointer, sizeof pointer);
  return RC_OK;
}

void rc_free_at(void *address) {
  void *pointer;
  memcpy(&pointer, address, sizeof pointer);
  free(pointer);
}
