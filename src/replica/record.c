#include "replica/record.h"

#include <stdint.h>
#include <string.h>

#include "base/memory.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "records would need their bytes swapped");

typedef struct {
  char type[3];
  uint8_t name_bytes;
  uint32_t count;
} array_head;

static size_t padded(size_t bytes) {
  return (bytes + 7) / 8 * 8;
}

rc_status rc_record_put(rc_record *record, rc_array array) {
  array_head head = {.name_bytes = (uint8_t)strlen(array.name), .count = (uint32_t)array.count};
  memcpy(head.type, array.type, sizeof head.type);
  const size_t start = sizeof head + padded(head.name_bytes),
               bytes = start + padded(rc_array_bytes(array));
  RC_RESIZE(record->data, record->bytes + bytes);
  char *at = memset(record->data + record->bytes, 0, bytes);
  memcpy(at, &head, sizeof head);
  memcpy(at + sizeof head, array.name, head.name_bytes);
  memcpy(at + start, array.values, rc_array_bytes(array));
  record->bytes += bytes;
  return RC_OK;
}

rc_array rc_record_find(const rc_record *record, const char *name, const char *type) {
  rc_array found = {name, type, 0, NULL};
  for (size_t at = 0; at + sizeof(array_head) <= record->bytes;) {
    const array_head *head = (const array_head *)(record->data + at);
    const size_t start = at + sizeof *head + padded(head->name_bytes);
    at = start + padded((size_t)head->count * (head->type[2] & 15));
    if (at <= record->bytes && head->name_bytes == strlen(name) &&
        !memcmp(head + 1, name, head->name_bytes) && !memcmp(head->type, type, sizeof head->type))
      found = (rc_array){name, type, head->count, record->data + start};
  }
  return found;
}

void rc_record_release(rc_record *record) {
  rc_free_at(&record->data);
  *record = (rc_record){0};
}
