/* From the lines of a study file, and from overrides, to a list of entries. */
#include <string.h>

#include "config/study_parts.h"

typedef struct {
  const char *name; /* as the table spells it */
  int task, line;
  char *body; /* the lines below the heading */
} section;

enum { MAX_SECTIONS = RC_MAX_TASKS + 32 }; /* no section may be repeated */

static bool is_blank_or_comment(const char *line) {
  return !*line || *line == '#' || *line == ';';
}

static char *without_quotes(char *text) {
  for (;;) {
    text = rc_trim(text);
    const size_t length = strnlen(text, RC_KEY_TEXT);
    if (length < 2 || text[length] || !strchr("\"'", *text) || text[length - 1] != *text)
      return text;
    text[length - 1] = 0;
    text++;
  }
}

static rc_status check_task_name(const char *name) {
  RC_REQUIRE(*name, RC_BAD_INPUT, "a task needs a name, as in [task.lorenz]");
  RC_REQUIRE(strlen(name) <= RC_MAX_TASK_NAME, RC_BAD_INPUT,
             "a task's name may have at most %d bytes", RC_MAX_TASK_NAME);
  RC_REQUIRE(!strpbrk(name, "/.") && strcmp(name, "*") != 0, RC_BAD_INPUT,
             "a task's name may not hold '/' or '.', or be '*'");
  while (rc_printable_length(name)) name += rc_printable_length(name);
  RC_REQUIRE(!*name, RC_BAD_INPUT, "a task's name must be UTF-8 without control characters");
  return RC_OK;
}

static rc_status add_task(rc_study *study, const char *name, char *place, int *task) {
  RC_TRY(check_task_name(name));
  *task = rc_settings_find_task(&study->base, name);
  if (*task >= 0) return RC_OK;
  RC_REQUIRE(study->base.task_count < RC_MAX_TASKS, RC_BAD_INPUT,
             "a study may have at most %d tasks", RC_MAX_TASKS);
  *task = study->base.task_count++;
  study->base.tasks[*task].name = name;
  study->task_places[*task] = place;
  return rc_settings_reset(&study->base, *task);
}

/* Reads a heading, from after its bracket, into sections[count]. */
static rc_status read_heading(rc_study *study, char *line, char *place, section *sections,
                              int count) {
  section *found = &sections[count];
  char *close = strchr(line, ']');
  RC_REQUIRE(close, RC_BAD_INPUT, "the heading lacks its ']'");
  *close = 0;
  RC_REQUIRE(is_blank_or_comment(rc_trim(close + 1)), RC_BAD_INPUT,
             "only a comment may follow a heading's first ']'");
  char *task = line, *name = rc_trim(strsep(&task, "."));
  RC_TRY(rc_section_find(name, &found->name));
  found->task = RC_NO_TASK;
  if (!strcmp(found->name, "task"))
    RC_TRY(add_task(study, task ? without_quotes(task) : "", place, &found->task));
  else
    RC_REQUIRE(!task, RC_BAD_INPUT, "only tasks have names; write [%s]", found->name);
  for (int i = 0; i < count; i++)
    RC_REQUIRE(strcmp(sections[i].name, found->name) != 0 || sections[i].task != found->task,
               RC_BAD_INPUT, "this section is repeated; it began on line %d", sections[i].line);
  return RC_OK;
}

/* All headings come first, since a key may name a task that the file defines later. */
static rc_status split_sections(rc_study *study, char *text, section *sections, int *count) {
  for (int number = 1; text; number++) {
    char *start = text, *end = strchrnul(text, '\n');
    text = *end ? end + 1 : NULL;
    if (*count && start[strspn(start, " \t\f\v\xC2\xA0")] != '[') continue;
    *end = 0;
    char *line = rc_trim(start), *place;
    if (is_blank_or_comment(line)) continue;
    RC_TRY(rc_pool_print(&study->pool, &place, "%s:%d", study->origin, number));
    RC_REQUIRE(*line == '[', RC_BAD_INPUT,
               "%s: '%.60s' stands outside any [section]; a comment starts with # or ;", place,
               line);
    *start = 0; /* ends the body above; the heading needs no first byte */
    sections[*count] = (section){.line = number, .body = text};
    RC_TRY_IN(read_heading(study, line + 1, place, sections, *count), place);
    ++*count;
  }
  return RC_OK;
}

/* The = or : after a key. A task's name within the key may hold either. */
static char *find_separator(const rc_settings *settings, char *line) {
  if (!strncasecmp(line, "task.", 5))
    for (int task = 0; task < settings->task_count; task++) {
      const size_t length = strlen(settings->tasks[task].name);
      if (!strncmp(line + 5, settings->tasks[task].name, length) && line[5 + length] == '.')
        return strpbrk(line + 5 + length, "=:");
    }
  return strpbrk(line, "=:");
}

static rc_status read_value(char *text, rc_study_entry *entry) {
  const bool comments = !entry->is_override;
  if (entry->kind == RC_ENTRY_AXIS) {
    entry->value = comments ? rc_value_cut_comment(text) : rc_trim(text);
    return RC_OK;
  }
  /* After a number or a word, a comment needs no space; but "1; 2" may be meant as a list. */
  char *mark = text + strcspn(text, "#;");
  if (comments && entry->key.setting->type <= RC_TYPE_CHOICE &&
      (*mark == '#' || !strpbrk(mark, "0123456789")))
    *mark = 0;
  return rc_value_read(text, comments, &entry->value);
}

/* `in` is NULL for an override, whose key names its section. */
static rc_status read_entry(const rc_study *study, const section *in, char *line,
                            rc_study_entry *entry) {
  char *separator = find_separator(&study->base, line);
  RC_REQUIRE(separator && separator > line, RC_BAD_INPUT, "expected %s = value, not '%.60s'",
             in ? "key" : "section.key", line);
  *separator = 0;
  const char *name = rc_trim(line);
  if (in && !strcmp(in->name, "sweep")) entry->kind = RC_ENTRY_AXIS;
  if (in && !strcmp(in->name, "search") && strchr(name, '.')) entry->kind = RC_ENTRY_RANGE;
  if (in && entry->kind == RC_ENTRY_SETTING)
    RC_TRY(rc_key_find(in->name, in->task, name, &entry->key));
  else
    RC_TRY(rc_key_parse(&study->base, name, &entry->key));
  return read_value(separator + 1, entry);
}

/* An override replaces what came before it, and holds a swept setting fixed. */
static rc_status settle_rivals(const rc_study *study, rc_study_entry *old,
                               const rc_study_entry *later) {
  const bool pins =
      later->is_override && later->kind == RC_ENTRY_SETTING && old->kind == RC_ENTRY_AXIS;
  if (old->is_replaced || (old->kind != later->kind && !pins) ||
      !rc_key_overlaps(&old->key, &later->key))
    return RC_OK;
  char path[RC_KEY_TEXT];
  RC_REQUIRE(later->is_override, RC_BAD_INPUT, "%s is repeated; it was given at %s",
             rc_key_path(&study->base, &later->key, path), old->place);
  old->is_replaced = study->base.task_count == 1 || rc_key_covers(&later->key, &old->key);
  RC_REQUIRE(old->is_replaced || old->kind == RC_ENTRY_SETTING, RC_BAD_INPUT,
             "%s is varied for every task at %s", rc_key_path(&study->base, &later->key, path),
             old->place);
  return RC_OK;
}

static rc_status append(rc_study *study, const rc_study_entry *entry) {
  rc_study_entry **link = &study->entries;
  for (int count = 2; *link; link = &(*link)->next, count++) {
    RC_REQUIRE(count <= RC_MAX_ENTRIES, RC_BAD_INPUT, "a study may have at most %d settings",
               RC_MAX_ENTRIES);
    RC_TRY(settle_rivals(study, *link, entry));
  }
  return rc_pool_keep(&study->pool, entry, sizeof *entry, link);
}

static rc_status add_section(rc_study *study, const section *in, const char *folder) {
  char *rest = in->body;
  for (int number = in->line + 1; rest; number++) {
    char *line = rc_trim(strsep(&rest, "\n"));
    if (is_blank_or_comment(line)) continue;
    rc_study_entry entry = {.folder = folder};
    RC_TRY(rc_pool_print(&study->pool, &entry.place, "%s:%d", study->origin, number));
    RC_TRY_IN(read_entry(study, in, line, &entry), entry.place);
    RC_TRY_IN(append(study, &entry), entry.place);
  }
  return RC_OK;
}

rc_status rc_study_add_file(rc_study *study, char *text, const char *folder) {
  section sections[MAX_SECTIONS];
  int count = 0;
  RC_TRY(split_sections(study, text, sections, &count));
  for (int i = 0; i < count; i++) RC_TRY(add_section(study, &sections[i], folder));
  RC_REQUIRE(study->base.task_count, RC_BAD_INPUT,
             "%s has no task; add a section such as [task.lorenz], with system = lorenz",
             study->origin);
  return RC_OK;
}

rc_status rc_study_add_override(rc_study *study, char *text, const char *folder) {
  rc_study_entry entry = {.place = "--set", .folder = folder, .is_override = true};
  text = rc_trim(text);
  if (!strncasecmp(text, "sweep.", 6)) {
    entry.kind = RC_ENTRY_AXIS;
    text += 6;
  } else if (!strncasecmp(text, "search.", 7) && text[7 + strcspn(text + 7, ".=")] == '.') {
    entry.kind = RC_ENTRY_RANGE;
    text += 7;
  }
  RC_TRY_IN(read_entry(study, NULL, text, &entry), entry.place);
  RC_TRY_IN(append(study, &entry), entry.place);
  return RC_OK;
}
