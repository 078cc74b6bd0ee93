/* Zeroed, aligned memory, and variables that release what they own when they leave scope. */
#pragma once

#include <stddef.h>
#include <stdio.h>

#include "base/status.h"

/* Aligned to a cache line, or to huge pages if large. NULL if memory is short. Release with free.
 */
void *rc_allocate(size_t count, size_t item_bytes);

/* Points `pointer` at `count` zeroed items, or returns from the caller with RC_FAILED. */
#define RC_ALLOCATE(pointer, count)                                                                \
  RC_REQUIRE(((pointer) = rc_allocate((count), sizeof(__typeof__(*(pointer))))), RC_FAILED,        \
             "out of memory: no room for %zu items of %s", (size_t)(count), #pointer)

/* Gives an array that is NULL or allocated room for `count` items. The new ones are not zeroed,
 * and the array is not aligned. After a failure it is as it was. */
rc_status rc_resize_at(void *address, size_t count, size_t item_bytes);
#define RC_RESIZE(pointer, count) RC_TRY(rc_resize_at(&(pointer), (count), sizeof *(pointer)))

/* Gives back the memory of the whole huge pages in a part of an array, whose contents are lost.
 * Returns where the rest of that part begins. */
char *rc_discard(char *start, char *end);

/* Calls release(&variable) at the end of the scope, so that RC_TRY leaks nothing. Every
 * rc_*_release function takes the address of what it releases, and accepts a zeroed one. */
#define RC_SCOPED(release) __attribute__((cleanup(release)))

/* Frees the pointer stored at `address`. */
void rc_free_at(void *address);
#define RC_AUTO RC_SCOPED(rc_free_at)

static inline void rc_file_release(FILE **file) {
  if (*file) fclose(*file);
}

#define RC_COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define RC_MIN(a, b) ((a) < (b) ? (a) : (b))
#define RC_MAX(a, b) ((a) > (b) ? (a) : (b))
