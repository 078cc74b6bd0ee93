#include "base/text.h"

#include <ctype.h>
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
  for (; *from; from++) {
    const bool is_return = *from == '\r';
    *text++ = is_return ? '\n' : *from;
    /* Twice converted files end their lines with CR CR LF. */
    if (is_return && from[1] == '\r' && from[2] == '\n') from++;
    if (is_return && from[1] == '\n') from++;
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
  if (digits < 1ULL << 53 && exponent <= 0 && exponent >= -22) { /* exact in a double, too */
    *value = (double)(int64_t)digits / (double)powers[-exponent];
    return true;
  }
  const long double wide = exponent < 0 ? digits / powers[-exponent] : digits * powers[exponent];
  *value = (double)wide;
  const long double mirrored = wide + (wide - *value);
  return wide == *value || (double)mirrored != mirrored;
}

static const char *take_digits(const char *at, const char *end, uint64_t *digits) {
  for (; at < end && rc_is_digit(*at) && *digits < 1000000000000000000; at++)
    *digits = 10 * *digits + (*at - '0');
  return at;
}

/* Returns where the number ends, or NULL. */
static inline const char *take_plain(const char *text, const char *end, char mark, double *value) {
  uint64_t digits = 0, power = 0;
  const char *start = text + (text < end && *text == '-'), *at = take_digits(start, end, &digits);
  if (at == start) return NULL;
  const char *fraction = at + (end - at > 1 && *at == mark && rc_is_digit(at[1]));
  at = take_digits(fraction, end, &digits);
  int exponent = (int)(fraction - at);
  if (end - at >= 4 && (*at == 'e' || *at == 'E') && (at[1] == '+' || at[1] == '-')) {
    const int sign = at[1] == '-' ? -1 : 1;
    at = take_digits(at + 2, at + 4, &power);
    if (at[-1] == '+' || at[-1] == '-') return NULL;
    exponent += sign * (int)power;
  }
  if (!scale_exactly(digits, exponent, value)) return NULL;
  if (start > text) *value = -*value;
  return at;
}

bool rc_parse_plain_decimals(const char *text, const char *end, char separator, char mark,
                             int count, double *values) {
  for (int i = 0; i < count; i++) {
    while (text < end && *text == ' ') text++;
    if (!(text = take_plain(text, end, mark, values + i))) return false;
    if (i + 1 < count && (text == end || *text++ != separator)) return false;
  }
  return text == end && mark != separator;
}

/* strtod alone would take hexadecimal numbers and "nan" too, but not Fortran's exponent D. */
bool rc_parse_decimal(const char *text, const char *end, char mark, double *value) {
  char plain[400], *to = plain, *stop;
  if (end - text >= (ptrdiff_t)sizeof plain) return false;
  if (take_plain(text, end, mark, value) == end) return true;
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
