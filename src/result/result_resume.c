/* /resume: the records that the result was made from, in attempt order, as one journal. */
#include <stdlib.h>
#include <string.h>

#include "result/result_write.h"

enum { BATCH_BYTES = 8 << 20 };

static size_t bytes_of(const rc_entry *entry) {
  return sizeof entry->header + entry->header.bytes;
}

static rc_status add_record(const rc_journal_index *journals, uint64_t fingerprint, int number,
                            rc_record_list *list) {
  const rc_entry *entry = rc_journal_index_find(journals, fingerprint, number);
  RC_REQUIRE(entry, RC_FAILED, "a record of attempt %d is missing from %s", number,
             journals->folder);
  if (list->batches == 0 || list->bytes - list->starts[list->batches - 1].offset >= BATCH_BYTES)
    list->batches++;
  list->entries[list->count++] = *entry;
  list->bytes += bytes_of(entry);
  list->starts[list->batches] = (struct rc_batch){list->count, list->bytes};
  return RC_OK;
}

rc_status rc_record_list_create(const rc_plan *plan, const rc_journal_index *journals,
                                rc_record_list *list) {
  RC_ALLOCATE(list->entries, journals->count);
  RC_ALLOCATE(list->starts, journals->count + 1);
  for (const rc_family *family = plan->families; family < plan->families + plan->family_count;
       family++) {
    int attempts, accepted;
    RC_TRY(rc_point_records_extent(journals, family->fingerprint, family->quota, &attempts,
                                   &accepted));
    for (int number = 0; number < attempts; number++) {
      RC_TRY(add_record(journals, family->fingerprint, number, list));
      const int censuses = list->entries[list->count - 1].header.tag ? family->census_count : 0;
      for (int i = 0; i < censuses; i++)
        RC_TRY(add_record(journals, family->censuses[i].fingerprint, number, list));
    }
  }
  return RC_OK;
}

void rc_record_list_release(rc_record_list *list) {
  free(list->entries);
  free(list->starts);
  *list = (rc_record_list){0};
}

/* The records bring their own checksums. */
rc_status rc_lay_out_resume(hid_t file, const rc_record_list *list, uint64_t *offset) {
  return rc_h5_reserve_plain(
      file,
      (rc_dataset){"resume", H5T_NATIVE_UINT8, RC_SHAPE(list->bytes), "bytes",
                   "The finished attempts, from which the result can be extended"},
      offset);
}

rc_status rc_fill_resume(rc_filler *filler, uint64_t offset, const rc_journal_index *journals,
                         const rc_record_list *list, int batch) {
  const struct rc_batch start = list->starts[batch], end = list->starts[batch + 1];
  RC_AUTO char *records = NULL;
  RC_ALLOCATE(records, end.offset - start.offset);
  char *at = records;
  for (const rc_entry *entry = list->entries + start.entry; entry < list->entries + end.entry;
       at += bytes_of(entry++)) {
    memcpy(at, &entry->header, sizeof entry->header);
    RC_TRY(rc_journal_index_read(journals, entry, at + sizeof entry->header, entry->header.bytes));
  }
  return rc_filler_write(filler, "resume", offset + start.offset, records, at - records);
}
