#include "rc/text.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "rc/memory.h"

static void close_file(FILE **file) {
  if (*file) fclose(*file);
}

rc_status rc_text_read(const char *path, size_t limit, char **text) {
  RC_SCOPED(close_file) FILE *file = fopen(path, "rb");
  struct stat about;
  RC_REQUIRE(file && !fstat(fileno(file), &about), RC_BAD_INPUT, "cannot read %s: %s", path,
             strerror(errno));
  RC_AUTO char *bytes = NULL;
  size_t size = 0, room = (size_t)about.st_size + 4096;
  for (; !feof(file); room = RC_MIN(2 * room, limit + 1)) {
    RC_REQUIRE(RC_MAX(size, (size_t)about.st_size) <= limit, RC_BAD_INPUT,
               "%s is larger than the limit of %zu MB", path, limit >> 20);
    char *grown = realloc(bytes, room + 1);
    RC_REQUIRE(grown, RC_FAILED, "out of memory while reading %s", path);
    bytes = grown;
    const size_t added = fread(bytes + size, 1, room - size, file);
    RC_REQUIRE(!ferror(file), RC_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    RC_REQUIRE(!memchr(bytes + size, 0, added), RC_BAD_INPUT,
               "%s is binary or UTF-16; save it as plain UTF-8 text", path);
    size += added;
    bytes[size] = 0;
  }
  RC_REQUIRE(bytes, RC_BAD_INPUT, "cannot read %s", path);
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

static bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

/* Steps over a sign, which may be the typographer's minus. Returns whether it is negative. */
static bool skip_sign(const char **text, const char *end) {
  if (end - *text >= 3 && !memcmp(*text, "\xE2\x88\x92", 3)) {
    *text += 3;
    return true;
  }
  return *text < end && (**text == '-' || **text == '+') && *(*text)++ == '-';
}

/* strtod would take hexadecimal numbers and "nan" too, and only the decimal point. */
bool rc_parse_decimal(const char *text, const char *end, char mark, double *value) {
  char digits[400];
  if (end - text > (ptrdiff_t)sizeof digits - 16) return false;
  const bool negative = skip_sign(&text, end);
  int count = 0, before_mark = -1, exponent = 0;
  uint64_t whole = 0;
  for (; text < end && (is_digit(*text) || (*text == mark && before_mark < 0)); text++) {
    if (*text == mark) {
      before_mark = count;
    } else {
      digits[count++] = *text;
      whole = 10 * whole + (uint64_t)(*text - '0');
    }
  }
  if (!count) return false;
  if (text < end) {
    if (!strchr("eEdD", *text++)) return false; /* Fortran writes D */
    const bool small = skip_sign(&text, end);
    if (text == end) return false;
    for (; text < end && is_digit(*text); text++)
      exponent = RC_MIN(10 * exponent + (*text - '0'), 9999);
    if (text < end) return false;
    if (small) exponent = -exponent;
  }
  if (before_mark >= 0) exponent -= count - before_mark;

  /* Where the digits and the power of ten are both exact, one operation rounds correctly. */
  static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                  1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
  if (count <= 19 && whole <= 1ULL << 53 && abs(exponent) < RC_COUNT(powers)) {
    *value = exponent < 0 ? (double)whole / powers[-exponent] : (double)whole * powers[exponent];
  } else {
    digits[count++] = 'e';
    if (exponent < 0) digits[count++] = '-';
    for (int unit = 10000; unit; unit /= 10) digits[count++] = '0' + abs(exponent) / unit % 10;
    digits[count] = 0;
    *value = strtod(digits, NULL);
  }
  if (negative) *value = -*value;
  return isfinite(*value);
}

bool rc_may_be_thousands(const char *text, const char *end, char mark) {
  skip_sign(&text, end);
  if (end - text < 5 || end - text > 7 || *text == '0' || end[-4] != mark) return false;
  for (; text < end; text++)
    if (text != end - 4 && !is_digit(*text)) return false;
  return true;
}

char *rc_format_real(double value, char text[RC_NUMBER_TEXT]) {
  for (int digits = 15; digits <= 17; digits++) {
    snprintf(text, RC_NUMBER_TEXT, "%.*g", digits, value);
    if (strtod(text, NULL) == value) break;
  }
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
