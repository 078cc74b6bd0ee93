/* Reading the values of a command's options. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/names.h"
#include "cli/command.h"

const char *rc_argument(const rc_arguments *arguments, const char *name) {
  for (int i = arguments->given_count - 1; i >= 0; i--)
    if (!strcmp(arguments->given[i].name, name)) return arguments->given[i].value;
  return NULL;
}

rc_status rc_argument_real(const rc_arguments *arguments, const char *name, double low, double high,
                           double *value) {
  const char *text = rc_argument(arguments, name);
  if (!text) return RC_OK;
  char *end;
  const double number = strtod(text, &end);
  RC_REQUIRE(end != text && !*end && number >= low && number <= high, RC_BAD_INPUT,
             "--%s takes a number from %.10g to %.10g, not '%s'", name, low, high, text);
  *value = number;
  return RC_OK;
}

rc_status rc_argument_integer(const rc_arguments *arguments, const char *name, int low, int high,
                              int *value) {
  double number = *value;
  RC_TRY(rc_argument_real(arguments, name, low, high, &number));
  RC_REQUIRE(number == floor(number), RC_BAD_INPUT, "--%s takes a whole number, not %g", name,
             number);
  *value = (int)number;
  return RC_OK;
}

rc_status rc_argument_choice(const rc_arguments *arguments, const char *name,
                             const char *const *choices, int *value) {
  const char *text = rc_argument(arguments, name);
  if (!text) return RC_OK;
  if ((*value = rc_name_index(choices, text)) >= 0) return RC_OK;
  rc_error_set("--%s cannot be '%s'; choose from %s", name, text, choices[0]);
  for (int i = 1; choices[i]; i++) rc_error_set("%s, %s", rc_error_message(), choices[i]);
  return RC_BAD_INPUT;
}

rc_status rc_argument_output(const rc_arguments *arguments, rc_output *output) {
  const char *path = rc_argument(arguments, "output");
  RC_REQUIRE(path, RC_BAD_INPUT, "name the file to write with -o");
  for (int i = 0; i < arguments->operand_count; i++)
    RC_TRY(rc_output_spares(path, arguments->operands[i]));
  for (int i = 0; i < arguments->given_count; i++)
    if (strcmp(arguments->given[i].name, "output") != 0)
      RC_TRY(rc_output_spares(path, arguments->given[i].value));
  return rc_output_begin(path, rc_argument(arguments, "force"), output);
}
