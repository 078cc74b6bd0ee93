#include "cli/ensemble/commands.h"
#include "config/settings_table.h"

/* The form that the manual shows. Of what a key accepts, it keeps only the words to choose from. */
static void print_short_list(void) {
  for (int row = 0; row < rc_setting_count; row++) {
    const rc_setting *setting = &rc_setting_table[row];
    if (!row || !rc_setting_is_in(setting - 1, setting->section))
      printf("%s### [%s%s]\n\n", row ? "\n" : "", setting->section,
             rc_setting_is_in(setting, "task") ? ".NAME" : "");
    printf("- `%s", setting->name);
    if (setting->initial && *setting->initial) printf(" = %s", setting->initial);
    char accepts[RC_KEY_TEXT];
    if (setting->type == RC_TYPE_CHOICE || setting->type == RC_TYPE_DURATION)
      printf("` (%s): ", rc_setting_accepts(setting, accepts));
    else
      printf("`: ");
    printf("%s.\n", setting->help);
  }
}

static rc_status print_settings(const rc_arguments *arguments) {
  if (rc_argument(arguments, "short"))
    print_short_list();
  else
    rc_settings_write_reference(stdout);
  return RC_OK;
}

const rc_command rc_command_settings = {
    .name = "settings",
    .operands = "",
    .summary = "List every key of a study file, with its default, range and meaning",
    .options = {{"short", 0, NULL, "only the defaults and meanings"}},
    .run = print_settings,
};
