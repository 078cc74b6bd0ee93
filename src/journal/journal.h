/* Finished work, durable at once. Each rank of each run appends records to a journal of its own;
 * one index covers all the journals in a folder. */
#pragma once

#include <aio.h>
#include <limits.h>
#include <stddef.h>
#include <stdint.h>

#include "base/status.h"

/* What stands before each record's payload, on disk and in a result's /resume. Little-endian. */
typedef struct {
  uint32_t magic, checksum; /* the CRC-32 covers the rest of the header and the payload */
  uint64_t fingerprint;     /* with `number`, the record's key */
  int32_t number, tag;      /* the tag is a word about the record that the index keeps */
  uint64_t bytes;
} rc_record_header;

typedef struct {
  char path[PATH_MAX];
  int descriptor;       /* 0 until the first record */
  struct aiocb syncing; /* its descriptor is 0 unless a sync is under way */
} rc_journal;

rc_journal rc_journal_named(const char *folder, int run, int rank);
rc_status rc_journal_append(rc_journal *journal, uint64_t fingerprint, int number, int tag,
                            const void *payload, size_t bytes);
/* Makes all that was appended durable. */
rc_status rc_journal_sync(rc_journal *journal);
/* The same while the caller works on. The next append or sync waits for it, and tells if it failed.
 */
rc_status rc_journal_start_sync(rc_journal *journal);
void rc_journal_release(rc_journal *journal);

typedef struct {
  rc_record_header header;
  int32_t run, rank; /* run 0 is the earlier result */
  int64_t offset;
} rc_entry;

/* Plain data but for `entries`, so that it can be sent to other ranks. */
typedef struct {
  char folder[PATH_MAX], result[PATH_MAX];
  int last_run;
  size_t count, capacity;
  rc_entry *entries; /* by key; of equal keys only the latest run's */
} rc_journal_index;

/* Reads each journal up to its first bad record. `result`, if not NULL, names an earlier result
 * whose records count too. */
rc_status rc_journal_index_scan(const char *folder, const char *result, rc_journal_index *journals);
void rc_journal_index_release(rc_journal_index *journals);

/* NULL if there is none. */
const rc_entry *rc_journal_index_find(const rc_journal_index *journals, uint64_t fingerprint,
                                      int number);
/* The entries with this fingerprint, by rising number. */
const rc_entry *rc_journal_index_all(const rc_journal_index *journals, uint64_t fingerprint,
                                     size_t *count);
/* Reads the payload into `room` bytes, and checks it. */
rc_status rc_journal_index_read(const rc_journal_index *journals, const rc_entry *entry,
                                void *payload, size_t room);
