/* What the writer and the reader of journals agree on. */
#pragma once

#include <zlib.h>

#include "journal/journal.h"

#define RC_JOURNAL_NAME "run%d-rank%d.journal"
enum { RC_RECORD_MAGIC = 0x324a4352, RC_RECORD_MAGIC_1 = 0x314a4352 }; /* "RCJ2", "RCJ1" */

static inline uint32_t rc_record_checksum(const rc_record_header *header, const void *payload) {
  const size_t covered = sizeof *header - offsetof(rc_record_header, fingerprint);
  const uLong of_header = crc32_z(0, (const Bytef *)header + sizeof *header - covered, covered);
  return (uint32_t)crc32_z(of_header, payload, header->bytes);
}
