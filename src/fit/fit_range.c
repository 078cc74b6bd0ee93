#include "fit/fit_range.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

rc_status rc_fit_range_parse(const char *text, rc_fit_range *range) {
  if (!strcasecmp(text, "auto") || !strcasecmp(text, "auto:")) {
    *range = (rc_fit_range){.automatic = true, .bounded = !strchr(text, ':')};
    return RC_OK;
  }
  char *end;
  *range = (rc_fit_range){.low = strtoll(text, &end, 10)};
  end += strspn(end, " ");
  const bool has_colon = *end == ':';
  range->bounded = has_colon && *++end;
  if (range->bounded) range->high = strtoll(end, &end, 10);
  RC_REQUIRE(
      has_colon && !*end && range->low >= 1 && (!range->bounded || range->high > range->low),
      RC_BAD_INPUT,
      "'%s' is no range of sizes: write LO:HI with 1 <= LO < HI, or LO:, auto or auto:", text);
  return RC_OK;
}

void rc_fit_range_format(rc_fit_range range, char *text, size_t size) {
  if (range.automatic)
    snprintf(text, size, range.bounded ? "auto" : "auto:");
  else if (range.bounded)
    snprintf(text, size, "%" PRId64 ":%" PRId64, range.low, range.high);
  else
    snprintf(text, size, "%" PRId64 ":", range.low);
}
