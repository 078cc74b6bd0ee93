#include <stdbool.h>
#include <string.h>

#include "table/table.h"

void rc_csv_write_text(FILE *stream, const char *text) {
  const char first = text[strspn(text, " ")];
  const bool is_formula = first && strchr("=+-@\t\r\n", first);
  /* Semicolons and tabs separate cells in some spreadsheets, and # starts our own comments. */
  const bool quoted = is_formula || *text == ' ' || strpbrk(text, ",;\"\t\r\n#%");
  if (quoted) fputc('"', stream);
  if (is_formula) fputc('\'', stream);
  for (; *text; text++) {
    if (*text == '"') fputc('"', stream);
    fputc(*text, stream);
  }
  if (quoted) fputc('"', stream);
}
