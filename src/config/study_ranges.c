/* The ranges of a search: "LOW:HIGH", "LOW:HIGH log" or "off". */
#include <string.h>

#include "config/study_parts.h"

static bool is_searchable(const rc_setting *setting) {
  const rc_setting_type type = setting->type;
  return (type == RC_TYPE_INTEGER || type == RC_TYPE_REAL || type == RC_TYPE_PARAMETER) &&
         setting->effect == RC_AFFECTS_REPLICAS && !rc_setting_is_in(setting, "parallel");
}

static rc_status add_range(rc_study *study, const rc_key *key, const char *text) {
  RC_REQUIRE(is_searchable(key->setting), RC_BAD_INPUT,
             "only numbers that change the replicas can be searched");
  if (!strcasecmp(text, "off")) return RC_OK;
  RC_REQUIRE(study->range_count < RC_MAX_RANGES, RC_BAD_INPUT,
             "a search may have at most %d ranges", RC_MAX_RANGES);
  rc_search_range *range = &study->ranges[study->range_count++];
  char *low, path[RC_KEY_TEXT];
  RC_TRY(rc_pool_print(&study->pool, (char **)&range->key, "%s",
                       rc_key_path(&study->base, key, path)));
  RC_TRY(rc_pool_print(&study->pool, &low, "%s", text));
  const size_t length = strlen(low);
  range->logarithmic = length > 3 && !strcasecmp(low + length - 3, "log");
  if (range->logarithmic) low[length - 3] = 0;
  char *high = strchr(low, ':');
  RC_REQUIRE(high, RC_BAD_INPUT, "must be LOW:HIGH, LOW:HIGH log or off, not '%.100s'", text);
  *high++ = 0;
  RC_TRY(rc_setting_parse_number(key->setting, rc_trim(low), &range->low));
  RC_TRY(rc_setting_parse_number(key->setting, rc_trim(high), &range->high));
  RC_REQUIRE(range->low < range->high, RC_BAD_INPUT, "the range '%.100s' must rise", text);
  RC_REQUIRE(!range->logarithmic || range->low > 0, RC_BAD_INPUT, "a log range must start above 0");
  return RC_OK;
}

static bool is_range(const rc_study_entry *entry) {
  return entry->kind == RC_ENTRY_RANGE && !entry->is_replaced;
}

static bool has_measured_series(const rc_study *study) {
  for (int task = 0; task < study->base.task_count; task++)
    if (study->base.tasks[task].signal.file) return true;
  return false;
}

/* Settings with a default range come first, in the table's order, whether given or not. */
rc_status rc_study_build_ranges(rc_study *study, bool may_widen) {
  const bool wide = may_widen && has_measured_series(study);
  study->range_count = 0;
  for (int i = 0; i < rc_setting_count; i++) {
    const rc_key key = {.setting = &rc_setting_table[i], .task = RC_NO_TASK};
    if (!key.setting->search) continue;
    const rc_study_entry *given = study->entries;
    while (given && !(is_range(given) && given->key.setting == key.setting)) given = given->next;
    if (given)
      RC_TRY(rc_entry_explain(study, given, add_range(study, &key, given->value)));
    else if (rc_setting_is_heeded(key.setting, &study->base))
      RC_TRY(add_range(study, &key,
                       wide && key.setting->wide_search ? key.setting->wide_search
                                                        : key.setting->search));
  }
  for (const rc_study_entry *entry = study->entries; entry; entry = entry->next)
    if (is_range(entry) && !entry->key.setting->search)
      RC_TRY(rc_entry_explain(study, entry, add_range(study, &entry->key, entry->value)));
  return RC_OK;
}

void rc_ranges_write(const rc_study *study, FILE *stream) {
  char low[RC_NUMBER_TEXT], high[RC_NUMBER_TEXT], path[RC_KEY_TEXT];
  for (int i = 0; i < study->range_count; i++) {
    const rc_search_range *range = &study->ranges[i];
    fprintf(stream, "%s = %s:%s%s\n", range->key, rc_format_real(range->low, low),
            rc_format_real(range->high, high), range->logarithmic ? " log" : "");
  }
  for (const rc_study_entry *entry = study->entries; entry; entry = entry->next)
    if (is_range(entry) && !strcasecmp(entry->value, "off"))
      fprintf(stream, "%s = off\n", rc_key_path(&study->base, &entry->key, path));
}

int rc_study_search_ranges(const rc_study *study, const rc_search_range **ranges) {
  *ranges = study->ranges;
  return study->range_count;
}
