/* Quotes and comments around a value. Within double quotes \\, \" and \xHH are escapes. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "config/study_parts.h"

static bool is_quote(char c) {
  return c == '"' || c == '\'';
}

static bool starts_comment(char c) {
  return c == '#' || c == ';';
}

/* The quote that closes the one at `text`, or NULL. */
static char *closing_quote(char *text) {
  for (char *at = text + 1; *at; at++) {
    if (*at == *text) return at;
    if (*text == '"' && *at == '\\' && at[1]) at++;
  }
  return NULL;
}

char *rc_value_cut_comment(char *text) {
  bool starts_value = true;
  for (char *at = text; *at; at++) {
    if (starts_comment(*at) && (at == text || isblank((unsigned char)at[-1]))) {
      *at = 0;
      break;
    }
    char *close = starts_value && is_quote(*at) ? closing_quote(at) : NULL;
    if (close) at = close;
    if (!isblank((unsigned char)*at)) starts_value = *at == ',' || *at == ';';
  }
  return rc_trim(text);
}

static void unescape(char *text) {
  for (const char *from = text; (*text = *from); text++, from++) {
    if (*from != '\\') continue;
    if (from[1] == '\\' || from[1] == '"') {
      *text = *++from;
    } else if (from[1] == 'x' && isxdigit((unsigned char)from[2]) &&
               isxdigit((unsigned char)from[3]) && strncmp(from + 2, "00", 2) != 0) {
      *text = (char)strtol((char[]){from[2], from[3], 0}, NULL, 16);
      from += 3;
    }
  }
}

rc_status rc_value_read(char *text, bool comments, char **value) {
  *value = text = comments ? rc_value_cut_comment(text) : rc_trim(text);
  if (!is_quote(*text)) return RC_OK;
  char *close = closing_quote(text);
  RC_REQUIRE(close, RC_BAD_INPUT, "the quote in %.100s is never closed", text);
  /* Anything else after the quote makes it a part of the value, as in: "Day", "Flow" */
  if (close[1] && !(comments && starts_comment(close[1]))) return RC_OK;
  *close = 0;
  if (*text == '"') unescape(text + 1);
  *value = text + 1;
  return RC_OK;
}

rc_status rc_value_read_item(char **list, char separator, char **value) {
  char *text = *list + strspn(*list, " \t");
  char *close = is_quote(*text) ? closing_quote(text) : NULL;
  char *end = close ? close : text;
  for (int depth = 0; *end && (*end != separator || depth > 0); end++)
    depth += (*end == '(') - (*end == ')');
  *list = *end ? end + 1 : NULL;
  *end = 0;
  return rc_value_read(text, false, value);
}

static bool needs_quotes(const char *value, bool in_list) {
  const size_t length = strlen(value);
  if (!length || *value == ' ' || value[length - 1] == ' ' || strstr(value, "\xC2\xA0") ||
      strpbrk(value, in_list ? "\"'#;,()" : "\"'#;"))
    return true;
  while (rc_printable_length(value)) value += rc_printable_length(value);
  return *value;
}

void rc_value_write(FILE *stream, const char *value, bool in_list) {
  if (!needs_quotes(value, in_list)) {
    fputs(value, stream);
    return;
  }
  fputc('"', stream);
  while (*value) {
    const int length = rc_printable_length(value);
    if (length)
      fprintf(stream, "%s%.*s", strchr("\\\"", *value) ? "\\" : "", length, value);
    else
      fprintf(stream, "\\x%02X", (unsigned char)*value);
    value += length ? length : 1;
  }
  fputc('"', stream);
}
