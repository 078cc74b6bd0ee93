/* /resume: the records that the result was made from, in attempt order, as one journal. */
#include <string.h>

#include "store/result_write.h"

typedef struct {
  size_t count, bytes;
  rc_entry *entries;
} record_list;

static void release_list(record_list *list) {
  rc_free_at(&list->entries);
}

static size_t bytes_of(const rc_entry *entry) {
  return sizeof entry->header + entry->header.bytes;
}

static rc_status add_record(const rc_ledger *ledger, uint64_t fingerprint, int number,
                            record_list *list) {
  const rc_entry *entry = rc_ledger_find(ledger, fingerprint, number);
  RC_REQUIRE(entry, RC_FAILED, "a record of attempt %d is missing from %s", number, ledger->folder);
  list->entries[list->count++] = *entry;
  list->bytes += bytes_of(entry);
  return RC_OK;
}

static rc_status list_records(const rc_plan *plan, const rc_ledger *ledger, record_list *list) {
  RC_ALLOCATE(list->entries, ledger->count);
  for (const rc_family *family = plan->families; family < plan->families + plan->family_count;
       family++) {
    int attempts, accepted;
    RC_TRY(rc_harvest_extent(ledger, family->fingerprint, family->quota, &attempts, &accepted));
    for (int number = 0; number < attempts; number++) {
      RC_TRY(add_record(ledger, family->fingerprint, number, list));
      const int censuses = list->entries[list->count - 1].header.tag ? family->census_count : 0;
      for (int i = 0; i < censuses; i++)
        RC_TRY(add_record(ledger, family->censuses[i].fingerprint, number, list));
    }
  }
  return RC_OK;
}

rc_status rc_lay_out_resume(hid_t file, const rc_plan *plan, const rc_ledger *ledger) {
  RC_SCOPED(release_list) record_list list = {0};
  RC_TRY(list_records(plan, ledger, &list));
  return rc_h5_write(file,
                     (rc_dataset){"resume", H5T_NATIVE_UINT8, RC_SHAPE(list.bytes), "bytes",
                                  "The finished attempts, from which the result can be extended"},
                     NULL);
}

static rc_status copy_record(rc_filler *filler, const rc_ledger *ledger, const rc_entry *entry,
                             size_t offset) {
  RC_AUTO char *record = NULL;
  RC_ALLOCATE(record, bytes_of(entry));
  memcpy(record, &entry->header, sizeof entry->header);
  RC_TRY(rc_ledger_read(ledger, entry, record + sizeof entry->header, entry->header.bytes));
  return rc_filler_write(filler, "",
                         (rc_slab){"resume", H5T_NATIVE_UINT8, {offset}, RC_SHAPE(bytes_of(entry))},
                         record);
}

rc_status rc_fill_resume(rc_filler *filler, const rc_plan *plan, const rc_ledger *ledger, int rank,
                         int ranks) {
  RC_SCOPED(release_list) record_list list = {0};
  RC_TRY(list_records(plan, ledger, &list));
  for (size_t i = 0, offset = 0; i < list.count; offset += bytes_of(&list.entries[i++]))
    if (i * ranks / list.count == (size_t)rank)
      RC_TRY(copy_record(filler, ledger, &list.entries[i], offset));
  return RC_OK;
}
