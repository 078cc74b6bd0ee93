#include "base/memory.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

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
  /* Filling it would otherwise fault every 4 kB. All its pages are named, since a mapping that is
   * split cannot grow in place. */
  if (count * item_bytes >= 4 * (size_t)HUGE_PAGE) {
    const size_t before = (uintptr_t)pointer % sysconf(_SC_PAGESIZE);
    madvise((char *)pointer - before, before + malloc_usable_size(pointer), MADV_HUGEPAGE);
  }
  memcpy(address, &pointer, sizeof pointer);
  return RC_OK;
}

char *rc_discard(char *start, char *end) {
  const size_t before = -(uintptr_t)start % HUGE_PAGE, after = (uintptr_t)end % HUGE_PAGE;
  if ((size_t)(end - start) <= before + after) return start;
  madvise(start + before, end - start - before - after, MADV_DONTNEED);
  return end - after;
}

void rc_free_at(void *address) {
  void *pointer;
  memcpy(&pointer, address, sizeof pointer);
  free(pointer);
}
