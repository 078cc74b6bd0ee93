/* Where a measurement is wanted, what it is called there, and how a record holds it. */
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "replica/measurement.h"

/* Every control is cut from the training signal, so its window must fit in that. */
static bool has_condition(const rc_experiment *experiment, int recall, rc_condition condition) {
  const rc_settings *settings = &experiment->settings;
  if (condition == RC_TRAINED) return true;
  return settings->diagnostics.control && recall < settings->task_count &&
         settings->tasks[recall].window <=
             experiment->info[recall].longest_piece.count - settings->protocol.washout;
}

static int length_of(const rc_experiment *experiment, int recall, rc_condition condition, int row) {
  const rc_measurement *about = &rc_measurements[row];
  if (condition != RC_TRAINED &&
      !(about->controlled && has_condition(experiment, recall, condition)))
    return 0;
  const bool follows_closed_loop =
      about->follow && about->on == RC_TRAINED && about->combination == RC_EACH_ATTEMPT;
  if (follows_closed_loop && experiment->targets) return 0;
  return about->length ? about->length(experiment, rc_recall_task(&experiment->settings, recall))
                       : 1;
}

rc_name rc_measurement_path(rc_condition condition, int row) {
  rc_name path;
  snprintf(path.text, sizeof path.text, "%s%s%s", rc_conditions[condition].group,
           condition == RC_TRAINED ? "" : "/", rc_measurements[row].name);
  return path;
}

rc_name rc_measurement_beside(rc_condition condition, int row, const char *name) {
  rc_name path = rc_measurement_path(condition, row);
  const char *slash = strrchr(path.text, '/');
  const size_t length = slash ? slash + 1 - path.text : 0;
  snprintf(path.text + length, sizeof path.text - length, "%s", name);
  return path;
}

rc_name rc_measurement_mean(int row) {
  rc_name name;
  snprintf(name.text, sizeof name.text, "%s_mean", rc_measurements[row].name);
  return name;
}

static rc_name name_in_record(rc_quantity quantity) {
  rc_name name;
  snprintf(name.text, sizeof name.text, "%d/%.110s", quantity.recall,
           rc_measurement_path(quantity.condition, quantity.row).text);
  return name;
}

rc_status rc_quantity_put(rc_quantity quantity, const double *values, rc_record *record) {
  const rc_name name = name_in_record(quantity);
  if (rc_measurements[quantity.row].combination != RC_HISTOGRAM)
    return rc_record_put(record,
                         (rc_array){name.text, RC_FLOAT64, quantity.length, (void *)values});
  RC_AUTO int32_t *pairs = NULL;
  RC_ALLOCATE(pairs, 2 * (size_t)quantity.length);
  size_t count = 0;
  for (int i = 0; i < quantity.length; i++)
    if (values[i] != 0) pairs[count++] = i, pairs[count++] = (int32_t)values[i];
  return rc_record_put(record, (rc_array){name.text, RC_INT32, count, pairs});
}

rc_array rc_quantity_find(rc_quantity quantity, const rc_record *record) {
  const bool sparse = rc_measurements[quantity.row].combination == RC_HISTOGRAM;
  rc_array found =
      rc_record_find(record, name_in_record(quantity).text, sparse ? RC_INT32 : RC_FLOAT64);
  found.name = NULL;
  return sparse || found.count == (size_t)quantity.length ? found : (rc_array){0};
}

bool rc_quantity_next(const rc_wanted *wanted, rc_quantity *quantity) {
  int next = quantity->length ? quantity->condition * rc_measurement_count + quantity->row + 1 : 0;
  for (; next < RC_CONDITIONS * rc_measurement_count; next++) {
    const int condition = next / rc_measurement_count, row = next % rc_measurement_count;
    *quantity = (rc_quantity){wanted->recall, condition, row, wanted->lengths[condition][row]};
    if (quantity->length) return true;
  }
  return false;
}

rc_wanted rc_wanted_of(const rc_experiment *experiment, int recall, bool of_census) {
  rc_wanted wanted = {recall, .of_switch = recall >= experiment->settings.task_count};
  for (int row = 0; row < rc_measurement_count; row++)
    for (rc_condition condition = 0; condition < RC_CONDITIONS; condition++)
      if (of_census == (rc_measurements[row].combination != RC_EACH_ATTEMPT))
        wanted.lengths[condition][row] = length_of(experiment, recall, condition, row);
  return wanted;
}

bool rc_wanted_are_in(const rc_wanted *wanted, rc_condition last, const rc_record *record) {
  for (rc_quantity each = {0}; rc_quantity_next(wanted, &each) && each.condition <= last;) {
    const bool has_pass = !wanted->of_switch || rc_measurements[each.row].on == RC_TRAINED;
    if (has_pass && !rc_quantity_find(each, record).values) return false;
  }
  return true;
}

size_t rc_wanted_bytes(const rc_wanted *wanted, bool dense) {
  size_t bytes = 0;
  for (rc_quantity each = {0}; rc_quantity_next(wanted, &each);)
    if (dense && rc_measurements[each.row].combination == RC_POOLED)
      continue;
    else if (rc_measurements[each.row].combination != RC_HISTOGRAM)
      bytes += 32 + sizeof(double) * each.length;
    else /* N nodes fall into clusters of at most sqrt(2 N) different sizes */
      bytes += 32 + sizeof(int32_t) * (dense ? each.length : 2 * (int)sqrt(2.0 * each.length));
  return bytes;
}
