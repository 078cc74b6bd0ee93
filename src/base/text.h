/* Text files as people save them, and numbers as people type them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/status.h"

/* Reads a file or pipe, plain or gzipped, of at most `limit` bytes, and ends it with a zero.
 * `bytes` starts as NULL, and the caller frees it either way. */
rc_status rc_bytes_read(const char *path, size_t limit, char **bytes, size_t *size);
/* The same for text. A byte-order mark is dropped, and CR and CRLF become LF. */
rc_status rc_text_read(const char *path, size_t limit, char **text);
/* The same cleaning, in place, for text that came another way. */
void rc_text_clean(char *text);

/* Cuts blanks, no-break spaces among them, off both ends, in place. */
char *rc_trim(char *text);

/* The length of the character at `text`, or 0 for a control character or invalid UTF-8. */
int rc_printable_length(const char *text);

/* Unlike isdigit, this needs no look at the locale. */
static inline bool rc_is_digit(char c) {
  return c >= '0' && c <= '9';
}

/* Whether [text, end) is a finite decimal number, written with `mark` as its decimal mark. */
bool rc_parse_decimal(const char *text, const char *end, char mark, double *value);
/* Reads a number such as -1.25e+03, of up to 19 digits, as most are, and returns where it stopped.
 * NULL leaves the matter open. With `mark` 0, it has none. */
const char *rc_take_plain_decimal(const char *text, const char *end, char mark, double *value);
/* Whether `mark` might separate thousands here, as in 1,250 but not in 0,125 or 1,25. */
bool rc_may_be_thousands(const char *text, const char *end, char mark);

/* Adds to a text in a buffer of `size` bytes, after `joint` unless the text is empty. */
void rc_append(char *text, size_t size, const char *joint, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

enum { RC_NUMBER_TEXT = 48 };
/* A short text that reads back to the same bits. Returns `text`. */
char *rc_format_real(double value, char text[RC_NUMBER_TEXT]);

/* Finds the nearest of some candidates to a mistyped word. */
typedef struct {
  const char *word;
  int distance;      /* twice the number of edits, or 3 for a word within its candidate */
  char nearest[256]; /* empty until a candidate was offered */
} rc_suggestion;

/* Compares `candidate` with the word; the user would be shown `shown`. */
void rc_suggest(rc_suggestion *suggestion, const char *candidate, const char *shown);
