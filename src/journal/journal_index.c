/* Finding and reading the records of all journals. */
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "hdf5/h5.h"
#include "journal/journal_format.h"

static void close_folder(DIR **folder) {
  if (*folder) closedir(*folder);
}

static rc_status open_at(const rc_journal_index *journals, const rc_entry *entry, FILE **file) {
  const rc_journal journal = rc_journal_named(journals->folder, entry->run, entry->rank);
  const char *path = entry->run > 0 ? journal.path : journals->result;
  *file = fopen(path, "rb");
  RC_REQUIRE(*file && fseeko(*file, entry->offset, SEEK_SET) == 0, RC_FAILED, "cannot read %s: %s",
             path, strerror(errno));
  return RC_OK;
}

static rc_status add_entry(rc_journal_index *journals, rc_entry entry) {
  if (journals->count == journals->capacity) {
    journals->capacity = 2 * journals->capacity + 64;
    RC_RESIZE(journals->entries, journals->capacity);
  }
  journals->entries[journals->count++] = entry;
  return RC_OK;
}

/* From where `entry` points to `end`, or to the first record that is cut short or damaged. */
static rc_status scan_records(rc_journal_index *journals, rc_entry entry, int64_t end) {
  RC_SCOPED(rc_file_release) FILE *file = NULL;
  RC_TRY(open_at(journals, &entry, &file));
  struct stat about;
  RC_REQUIRE(fstat(fileno(file), &about) == 0, RC_FAILED, "cannot read a journal: %s",
             strerror(errno));
  end = RC_MIN(end, about.st_size);
  rc_record_header *header = &entry.header;
  while (end - entry.offset >= (int64_t)sizeof *header &&
         fread(header, sizeof *header, 1, file) == 1) {
    entry.offset += sizeof *header;
    if ((header->magic != RC_RECORD_MAGIC && header->magic != RC_RECORD_MAGIC_1) ||
        header->number < 0 || header->bytes > (uint64_t)(end - entry.offset))
      break;
    RC_AUTO char *payload = NULL;
    RC_ALLOCATE(payload, header->bytes);
    if (fread(payload, 1, header->bytes, file) != header->bytes ||
        rc_record_checksum(header, payload) != header->checksum)
      break;
    RC_TRY(add_entry(journals, entry));
    entry.offset += (int64_t)header->bytes;
  }
  return RC_OK;
}

/* /resume is contiguous, so it is read as a journal that lies within the file. */
static rc_status scan_result(rc_journal_index *journals) {
  RC_H5 hid_t file = 0, records = 0;
  RC_TRY(rc_h5_open(journals->result, &file));
  RC_TRY_IN(rc_h5_open_object(file, "resume", &records), journals->result);
  const hsize_t bytes = H5Dget_storage_size(records);
  if (bytes == 0) return RC_OK;
  const haddr_t offset = H5Dget_offset(records);
  RC_REQUIRE(offset < INT64_MAX / 2 && bytes < INT64_MAX / 2, RC_BAD_INPUT,
             "%s was repacked; 'h5repack -f resume:NONE -l resume:CONTI' makes it extendable again",
             journals->result);
  const int64_t end = (int64_t)(offset + bytes);
  RC_TRY(scan_records(journals, (rc_entry){.offset = (int64_t)offset}, end));
  const rc_entry *last = journals->count ? &journals->entries[journals->count - 1] : NULL;
  RC_REQUIRE(last && last->offset + (int64_t)last->header.bytes == end, RC_BAD_INPUT,
             "%s: the dataset '/resume' is damaged, so the result cannot be extended; choose "
             "another output with -o",
             journals->result);
  return RC_OK;
}

static rc_status scan_folder(rc_journal_index *journals) {
  RC_SCOPED(close_folder) DIR *folder = opendir(journals->folder);
  RC_REQUIRE(folder, RC_FAILED, "cannot read %s: %s", journals->folder, strerror(errno));
  for (const struct dirent *file; (file = readdir(folder));) {
    rc_entry first = {0};
    int length = 0;
    if (sscanf(file->d_name, RC_JOURNAL_NAME "%n", &first.run, &first.rank, &length) != 2 ||
        file->d_name[length] || first.run < 1)
      continue;
    journals->last_run = RC_MAX(journals->last_run, first.run);
    RC_TRY(scan_records(journals, first, INT64_MAX));
  }
  return RC_OK;
}

static int by_key(const void *a, const void *b) {
  const rc_record_header *x = &((const rc_entry *)a)->header, *y = &((const rc_entry *)b)->header;
  if (x->fingerprint != y->fingerprint) return x->fingerprint < y->fingerprint ? -1 : 1;
  return (x->number > y->number) - (x->number < y->number);
}

static int by_key_then_latest(const void *a, const void *b) {
  const int order = by_key(a, b);
  return order ? order : ((const rc_entry *)b)->run - ((const rc_entry *)a)->run;
}

rc_status rc_journal_index_scan(const char *folder, const char *result,
                                rc_journal_index *journals) {
  *journals = (rc_journal_index){0};
  snprintf(journals->folder, sizeof journals->folder, "%s", folder);
  snprintf(journals->result, sizeof journals->result, "%s", result ? result : "");
  if (result) RC_TRY(scan_result(journals));
  RC_TRY(scan_folder(journals));
  if (journals->count == 0) return RC_OK;
  qsort(journals->entries, journals->count, sizeof(rc_entry), by_key_then_latest);
  size_t kept = 1;
  for (size_t i = 1; i < journals->count; i++)
    if (by_key(&journals->entries[i], &journals->entries[kept - 1]))
      journals->entries[kept++] = journals->entries[i];
  journals->count = kept;
  return RC_OK;
}

void rc_journal_index_release(rc_journal_index *journals) {
  free(journals->entries);
  journals->entries = NULL;
  journals->count = journals->capacity = 0;
}

const rc_entry *rc_journal_index_find(const rc_journal_index *journals, uint64_t fingerprint,
                                      int number) {
  const rc_entry key = {.header = {.fingerprint = fingerprint, .number = number}};
  return journals->count ? bsearch(&key, journals->entries, journals->count, sizeof key, by_key)
                         : NULL;
}

static int by_fingerprint(const void *key, const void *entry) {
  const uint64_t x = *(const uint64_t *)key, y = ((const rc_entry *)entry)->header.fingerprint;
  return (x > y) - (x < y);
}

const rc_entry *rc_journal_index_all(const rc_journal_index *journals, uint64_t fingerprint,
                                     size_t *count) {
  const rc_entry *first = journals->count ? bsearch(&fingerprint, journals->entries,
                                                    journals->count, sizeof *first, by_fingerprint)
                                          : NULL;
  *count = 0;
  if (!first) return NULL;
  while (first > journals->entries && first[-1].header.fingerprint == fingerprint) first--;
  while (first + *count < journals->entries + journals->count &&
         first[*count].header.fingerprint == fingerprint)
    ++*count;
  return first;
}

rc_status rc_journal_index_read(const rc_journal_index *journals, const rc_entry *entry,
                                void *payload, size_t room) {
  RC_REQUIRE(entry && entry->header.bytes <= room, RC_FAILED,
             "a finished attempt is missing from %s; run the same command again", journals->folder);
  RC_SCOPED(rc_file_release) FILE *file = NULL;
  RC_TRY(open_at(journals, entry, &file));
  const rc_record_header *header = &entry->header;
  RC_REQUIRE(fread(payload, 1, header->bytes, file) == header->bytes &&
                 rc_record_checksum(header, payload) == header->checksum,
             RC_FAILED, "the record of attempt %d changed on disk; run the same command again",
             header->number);
  return RC_OK;
}
