#include "base/text.h"

#include <ctype.h>
#include <endian.h>
#include <errno.h>
#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#include "base/memory.h"

static void close_stream(gzFile *file) {
  if (*file) gzclose(*file);
}

rc_status rc_bytes_read(const char *path, size_t limit, char **bytes, size_t *size) {
  RC_SCOPED(close_stream) gzFile file = gzopen(path, "rb");
  struct stat about;
  RC_REQUIRE(file && !stat(path, &about), RC_BAD_INPUT, "cannot read %s: %s", path,
             strerror(errno));
  *size = 0;
  for (size_t room = (size_t)about.st_size + 4096;; room = RC_MIN(2 * room, limit + 1)) {
    RC_REQUIRE(RC_MAX(*size, (size_t)about.st_size) <= limit, RC_BAD_INPUT,
               "%s is larger than the limit of %zu MB", path, limit >> 20);
    RC_RESIZE(*bytes, room + 1);
    *size += gzfread(*bytes + *size, 1, room - *size, file);
    (*bytes)[*size] = 0;
    int error;
    const char *cause = gzerror(file, &error); /* it starts with the path */
    RC_REQUIRE(error == Z_OK, RC_BAD_INPUT, "cannot read %s", cause);
    if (*size < room) return RC_OK;
  }
}

rc_status rc_text_read(const char *path, size_t limit, char **text) {
  RC_AUTO char *bytes = NULL;
  size_t size;
  RC_TRY(rc_bytes_read(path, limit, &bytes, &size));
  RC_REQUIRE(strlen(bytes) == size, RC_BAD_INPUT,
             "%s is binary or UTF-16; save it as plain UTF-8 text", path);
  rc_text_clean(bytes);
  *text = bytes;
  bytes = NULL;
  return RC_OK;
}

void rc_text_clean(char *text) {
  const char *from = strncmp(text, "\xEF\xBB\xBF", 3) ? text : text + 3;
  if (from == text && !strchr(text, '\r')) return;
  while (*from) {
    const size_t length = strchrnul(from, '\r') - from;
    text = (char *)memmove(text, from, length) + length;
    from += length;
    if (!*from) break;
    *text++ = '\n';
    /* Twice converted files end their lines with CR CR LF. */
    from += from[1] == '\r' && from[2] == '\n' ? 3 : from[1] == '\n' ? 2 : 1;
  }
  *text = 0;
}

static bool is_no_break_space(const char *text) {
  return text[0] == '\xC2' && text[1] == '\xA0';
}

char *rc_trim(char *text) {
  while (isspace((unsigned char)*text) || is_no_break_space(text))
    text += is_no_break_space(text) ? 2 : 1;
  char *end = text + strlen(text);
  while (end > text) {
    if (end - text >= 2 && is_no_break_space(end - 2))
      end -= 2;
    else if (isspace((unsigned char)end[-1]))
      end--;
    else
      break;
  }
  *end = 0;
  return text;
}

int rc_printable_length(const char *text) {
  const unsigned char *bytes = (const unsigned char *)text;
  if (*bytes < 0x80) return *bytes >= ' ' && *bytes != 0x7F;
  if (*bytes < 0xC2 || *bytes > 0xF4) return 0;
  const int length = *bytes < 0xE0 ? 2 : *bytes < 0xF0 ? 3 : 4;
  uint32_t code = *bytes & (0x7F >> length);
  for (int i = 1; i < length; i++) {
    if ((bytes[i] & 0xC0) != 0x80) return 0;
    code = code << 6 | (bytes[i] & 0x3F);
  }
  static const uint32_t least[] = {[2] = 0xA0, 0x800, 0x10000};
  return code >= least[length] && code <= 0x10FFFF && code >> 11 != 0x1B ? length : 0;
}

/* A program that calls the library may have chosen a locale with decimal commas. */
static locale_t plain_locale(void) {
  static _Thread_local locale_t plain;
  return plain ? plain : (plain = newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static bool is_typeset_minus(const char *text) {
  return *text == '\xE2' && !strncmp(text, "\xE2\x88\x92", 3);
}

/* Several times as fast as strtod, with the same bits. Both operands are exact in a long double,
 * so the second rounding can only err from a result halfway between two doubles. */
static bool scale_exactly(uint64_t digits, int exponent, double *value) {
  static const long double powers[] = {1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,
                                       1e7L,  1e8L,  1e9L,  1e10L, 1e11L, 1e12L, 1e13L,
                                       1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L, 1e20L,
                                       1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L};
  if ((LDBL_MANT_DIG != 64 && LDBL_MANT_DIG != 113) || abs(exponent) >= RC_COUNT(powers))
    return false;
  const long double wide = exponent < 0 ? digits / powers[-exponent] : digits * powers[exponent];
  *value = (double)wide;
  const long double mirrored = wide + (wide - *value);
  return wide == *value || (double)mirrored != mirrored;
}

/* Stops before `digits` could overflow. */
static inline const char *take_digits(const char *at, const char *end, uint64_t *digits) {
  for (; at < end && rc_is_digit(*at) && *digits < 1000000000000000000; at++)
    *digits = 10 * *digits + (*at - '0');
  return at;
}

/* The same, by eights where it can: neighbouring bytes are joined to pairs, fours and an eight. */
static inline const char *take_many_digits(const char *at, const char *end, uint64_t *digits) {
  const uint64_t ones = 0x0101010101010101;
  for (uint64_t word; end - at >= 8 && *digits < 100000000000; at += 8) {
    memcpy(&word, at, sizeof word);
    word = le64toh(word) ^ '0' * ones;
    if ((word | (word + (0x80 - 10) * ones)) & 0x80 * ones) break;
    word = (10 * word + (word >> 8)) & 0x00FF00FF00FF00FF;
    word = (100 * word + (word >> 16)) & 0x0000FFFF0000FFFF;
    *digits = 100000000 * *digits + (uint32_t)(10000 * word + (word >> 32));
  }
  return take_digits(at, end, digits);
}

const char *rc_take_plain_decimal(const char *text, const char *end, char mark, double *value) {
  static const double exact_powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                        1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                        1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
  static const double signs[] = {1, -1}; /* a branch would often be mispredicted */
  uint64_t digits = 0, power = 0;
  if (text >= end) return NULL;
  const char *start = text + (*text == '-'), *at = take_digits(start, end, &digits);
  if (at == start) return NULL;
  int exponent = 0;
  if (end - at > 1 && *at == mark && rc_is_digit(at[1])) {
    const char *fraction = at + 1;
    at = take_many_digits(fraction, end, &digits);
    exponent = (int)(fraction - at);
  }
  if (end - at >= 4 && (*at == 'e' || *at == 'E') && (at[1] == '+' || at[1] == '-')) {
    const int sign = at[1] == '-' ? -1 : 1;
    at = take_digits(at + 2, at + 4, &power);
    if (at[-1] == '+' || at[-1] == '-') return NULL;
    exponent += sign * (int)power;
  }
  if (digits < 1ULL << 53 && exponent <= 0 && -exponent < RC_COUNT(exact_powers))
    *value = (double)(int64_t)digits / exact_powers[-exponent];
  else if (!scale_exactly(digits, exponent, value))
    return NULL;
  *value *= signs[start - text];
  return at;
}

/* strtod alone would take hexadecimal numbers and "nan" too, but not Fortran's exponent D. */
bool rc_parse_decimal(const char *text, const char *end, char mark, double *value) {
  char plain[400], *to = plain, *stop;
  if (end - text >= (ptrdiff_t)sizeof plain) return false;
  if (rc_take_plain_decimal(text, end, mark, value) == end) return true;
  for (; text < end; text++) {
    if ((*text >= '0' && *text <= '9') || *text == '-' || *text == '+')
      *to++ = *text;
    else if (*text == mark || strchr("eEdD", *text))
      *to++ = *text == mark ? '.' : 'e';
    else if (is_typeset_minus(text))
      *to++ = '-', text += 2;
    else
      return false;
  }
  *to = 0;
  *value = strtod_l(plain, &stop, plain_locale());
  return stop > plain && stop == to && isfinite(*value);
}

bool rc_may_be_thousands(const char *text, const char *end, char mark) {
  text += is_typeset_minus(text) ? 3 : *text == '-' || *text == '+';
  if (end - text < 5 || end - text > 7 || *text == '0' || end[-4] != mark) return false;
  for (; text < end; text++)
    if (text != end - 4 && !isdigit((unsigned char)*text)) return false;
  return true;
}

void rc_append(char *text, size_t size, const char *joint, const char *format, ...) {
  if (*text) strncat(text, joint, size - strlen(text) - 1);
  const size_t used = strlen(text);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text + used, size - used, format, arguments);
  va_end(arguments);
}

char *rc_format_real(double value, char text[RC_NUMBER_TEXT]) {
  const locale_t callers = uselocale(plain_locale());
  for (int digits = 15; digits <= 17; digits++) {
    snprintf(text, RC_NUMBER_TEXT, "%.*g", digits, value);
    if (strtod(text, NULL) == value) break;
  }
  uselocale(callers);
  return text;
}

/* Levenshtein's distance between the beginnings, whatever their letter case. */
static int edit_distance(const char *a, const char *b) {
  enum { LONGEST = 128 };
  const int a_length = (int)strnlen(a, LONGEST), b_length = (int)strnlen(b, LONGEST);
  int row[LONGEST + 1];
  for (int j = 0; j <= LONGEST; j++) row[j] = j;
  for (int i = 0; i < a_length; i++) {
    int diagonal = row[0]++;
    for (int j = 0; j < b_length; j++) {
      const int replaced =
          diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]));
      diagonal = row[j + 1];
      row[j + 1] = RC_MIN(replaced, RC_MIN(row[j], diagonal) + 1);
    }
  }
  return row[b_length];
}

void rc_suggest(rc_suggestion *suggestion, const char *candidate, const char *shown) {
  int distance = 2 * edit_distance(suggestion->word, candidate);
  /* "radius" is far from "spectral_radius" in edits, but is surely meant for it. */
  if (strlen(suggestion->word) >= 4 && strcasestr(candidate, suggestion->word))
    distance = RC_MIN(distance, 3);
  if (*suggestion->nearest && distance >= suggestion->distance) return;
  suggestion->distance = distance;
  snprintf(suggestion->nearest, sizeof suggestion->nearest, "%s", shown);
}
