#pragma once

#include <stddef.h>
#include <stdint.h>

/* FNV-1a, continued from `fingerprint`. Results store these values, so it must never change. */
static inline uint64_t rc_fingerprint_add(uint64_t fingerprint, const void *bytes, size_t size) {
  for (size_t i = 0; i < size; i++)
    fingerprint = (fingerprint ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3;
  return fingerprint;
}

static inline uint64_t rc_fingerprint_join(uint64_t fingerprint, uint64_t part) {
  return rc_fingerprint_add(fingerprint, &part, sizeof part);
}

#define RC_FINGERPRINT_START 0xcbf29ce484222325
