/* Numbers and times as people type them, and the range that a setting allows. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "config/settings_table.h"

char *rc_setting_accepts(const rc_setting *setting, char text[RC_KEY_TEXT]) {
  static const char *const fixed[] = {[RC_TYPE_DURATION] =
                                          "seconds, or a time such as 90m, 2h or 1:30:00",
                                      [RC_TYPE_SEED] = "a whole number from 0 to 2^64 - 1",
                                      [RC_TYPE_BOOLEAN] = "true or false",
                                      [RC_TYPE_CHOICE] = "",
                                      [RC_TYPE_TEXT] = "text",
                                      [RC_TYPE_PATH] = "a path",
                                      [RC_TYPE_ROWS] = "FIRST:LAST with 1 <= FIRST <= LAST, or all",
                                      [RC_TYPE_FIT_RANGE] = "LO:HI, LO:, auto or auto:",
                                      [RC_TYPE_VARIABLES] = "names",
                                      [RC_TYPE_PARAMETER] = "a number",
                                      [RC_TYPE_EQUATION] = "an expression"};
  if (setting->type == RC_TYPE_INTEGER)
    snprintf(text, RC_KEY_TEXT, "a whole number from %.0f to %.0f", setting->low, setting->high);
  else if (setting->type == RC_TYPE_REAL)
    snprintf(text, RC_KEY_TEXT, "a number %s %g %s %g", setting->above_low ? "above" : "from",
             setting->low, setting->above_low ? "and up to" : "to", setting->high);
  else
    snprintf(text, RC_KEY_TEXT, "%s", fixed[setting->type]);
  for (int i = 0; setting->type == RC_TYPE_CHOICE && setting->choices[i]; i++)
    rc_append(text, RC_KEY_TEXT, setting->choices[i + 1] ? ", " : " or ", "%s",
              setting->choices[i]);
  if (setting->automatic) rc_append(text, RC_KEY_TEXT, ", ", "auto");
  if (setting->word) rc_append(text, RC_KEY_TEXT, ", or ", "%s", setting->word);
  return text;
}

rc_status rc_setting_refuse(const rc_setting *setting, const char *text) {
  char accepts[RC_KEY_TEXT];
  rc_setting_accepts(setting, accepts);
  RC_REQUIRE(*text, RC_BAD_INPUT, "the value is missing; it must be %s", accepts);
  return RC_FAIL(RC_BAD_INPUT, "must be %s, not '%.100s'", accepts, text);
}

static bool parse_real(const char *text, const char *end, double *value) {
  while (end > text && end[-1] == ' ') end--;
  return rc_parse_decimal(text, end, '.', value) ||
         (!rc_may_be_thousands(text, end, ',') && rc_parse_decimal(text, end, ',', value));
}

static bool parse_duration(const char *text, double *seconds) {
  const char *end = text + strlen(text), *first = strchr(text, ':'), *last = strrchr(text, ':');
  if (first) { /* Two fields are refused: 1:30 is hours to some and minutes to others. */
    double hours, minutes;
    if (first == last || strchr(text, '-') || !parse_real(text, first, &hours) ||
        !parse_real(first + 1, last, &minutes) || !parse_real(last + 1, end, seconds))
      return false;
    *seconds += 60 * (minutes + 60 * hours);
    return true;
  }
  static const struct {
    const char *name;
    double seconds;
  } units[] = {{"", 1}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86400}};
  while (end > text && isalpha((unsigned char)end[-1])) end--;
  for (int i = 0; i < RC_COUNT(units); i++)
    if (!strcasecmp(end, units[i].name) && parse_real(text, end, seconds)) {
      *seconds *= units[i].seconds;
      return true;
    }
  return false;
}

static bool in_range(const rc_setting *setting, double value) {
  return value <= setting->high &&
         (setting->above_low ? value > setting->low : value >= setting->low);
}

rc_status rc_setting_parse_number(const rc_setting *setting, const char *text, double *value) {
  const char *end = text + strlen(text);
  const bool whole = setting->type == RC_TYPE_INTEGER;
  RC_REQUIRE(!rc_may_be_thousands(text, end, ',') &&
                 !(whole && rc_may_be_thousands(text, end, '.')),
             RC_BAD_INPUT, "'%s' is ambiguous: write %s", text,
             whole ? "whole numbers in digits alone" : "a decimal point, and no thousands mark");
  const bool parsed = setting->type == RC_TYPE_DURATION ? parse_duration(text, value)
                                                        : parse_real(text, end, value);
  if (!parsed || !in_range(setting, *value) || (whole && *value != floor(*value)))
    return rc_setting_refuse(setting, text);
  if (*value == 0) *value = 0; /* -0 is no other setting */
  return RC_OK;
}
