/* rc_ensemble compare: how far other p(s) lie from a first one. */
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "cli/ensemble/analysis_print.h"
#include "cli/ensemble/commands.h"
#include "cli/ensemble/fit.h"
#include "fit/together.h"

/* FILE[@POINT][:TASK] */
typedef struct {
  char *path;
  rc_result result;
  int point;        /* -1 if there is none */
  const char *task; /* NULL for all */
} operand;

/* One p(s). Members of one party are not compared with each other. */
typedef struct {
  const operand *from;
  int point, party;
  const char *task;
  rc_stored_histograms stored; /* without a name until it is loaded */
} member;

typedef struct {
  member *first, *second;
  rc_estimate first_gamma;
  rc_comparison comparison;
} pairing;

typedef struct {
  const rc_arguments *arguments;
  operand *operands;
  member *members;
  pairing *pairs;
  int member_count, pair_count;
  bool by_name;  /* whole files, task by task, each on the first's range */
  bool overlaps; /* otherwise, whether `span` is common to the members' own ranges */
  rc_size_span span;
} job;

static void release_job(job *self) {
  for (int i = 0; self->operands && i < self->arguments->operand_count; i++) {
    rc_result_release(&self->operands[i].result);
    free(self->operands[i].path);
  }
  for (int i = 0; i < self->member_count; i++)
    rc_stored_histograms_release(&self->members[i].stored);
  free(self->operands);
  free(self->members);
  free(self->pairs);
}

/* The longest beginning that names a file is its path, since names may hold @ and : too. */
static void cut_to_path(char *text) {
  for (char *end = text + strlen(text); end > text; end--) {
    const char next = *end;
    if (!strchr("@:", next)) continue;
    *end = 0;
    if (access(text, F_OK) == 0) return;
    *end = next;
  }
}

static rc_status open_operand(const rc_arguments *arguments, const char *text, operand *out) {
  out->path = strdup(text);
  RC_REQUIRE(out->path, RC_FAILED, "out of memory");
  cut_to_path(out->path);
  RC_TRY(rc_result_open_for_fits(out->path, &out->result));
  const bool is_sweep = rc_study_axis_count(out->result.study) > 0;
  const char *rest = text + strlen(out->path);
  out->point = -1;
  RC_TRY(rc_argument_integer(arguments, "point", 0, INT32_MAX, &out->point));
  if (!is_sweep) out->point = -1;
  if (*rest == '@') {
    const size_t digits = strspn(++rest, "0123456789");
    RC_REQUIRE(is_sweep, RC_BAD_INPUT, "%s is no sweep, so it has no points", out->path);
    RC_REQUIRE(digits >= 1 && digits <= 9 && strchr(":", rest[digits]), RC_BAD_INPUT,
               "in '%s', the number of a point must follow the @", text);
    out->point = (int)strtol(rest, NULL, 10);
    rest += digits;
  }
  if (*rest) out->task = rest + 1;
  return RC_OK;
}

static void add_members(job *self, const operand *from, int point, int party) {
  rc_settings settings;
  rc_study_point(from->result.study, 0, &settings);
  for (int task = 0; task < (from->task ? 1 : settings.task_count); task++)
    self->members[self->member_count++] =
        (member){from, point, party, .task = from->task ?: settings.tasks[task].name};
}

static rc_status load_once(member *which) {
  if (which->stored.name) return RC_OK;
  return rc_result_load_histograms(&which->from->result, which->point, which->task, &which->stored);
}

static bool has_failed(const rc_result *result, int point) {
  RC_H5 hid_t group = 0;
  return rc_h5_open_object(result->file, rc_result_point_path(result->study, point).text, &group) ==
             RC_OK &&
         rc_h5_has(group, "error");
}

/* Unless it has no replicas. */
static rc_status add_point(job *self, int point, int *party) {
  const int before = self->member_count;
  member *first = self->members + before;
  add_members(self, self->operands, point, *party);
  if (!has_failed(&self->operands->result, point)) RC_TRY(load_once(first));
  if (first->stored.histograms->replicas > 0) {
    ++*party;
    return RC_OK;
  }
  fprintf(stderr, "Point %d has no replicas, and is left out.\n", point);
  rc_stored_histograms_release(&first->stored);
  self->member_count = before;
  return RC_OK;
}

/* The parties are the operands; or of a lone one its points, or else its tasks. */
static rc_status find_members(job *self) {
  const operand *first = self->operands;
  const int operands = self->arguments->operand_count;
  const int points =
      operands == 1 && first->point < 0 ? rc_study_point_count(first->result.study) : 1;
  RC_ALLOCATE(self->members, (size_t)operands * points * RC_MAX_TASKS);
  if (points == 1) {
    for (int i = 0; i < operands; i++) add_members(self, first + i, first[i].point, i);
    for (int i = 0; operands == 1 && i < self->member_count; i++) self->members[i].party = i;
    return RC_OK;
  }
  for (int point = 0, party = 0; point < points; point++) RC_TRY(add_point(self, point, &party));
  return RC_OK;
}

static int pair_with_party(job *self, int party, bool by_name) {
  const member *end = self->members + self->member_count;
  const int before = self->pair_count;
  for (member *first = self->members; first < end && first->party == 0; first++)
    for (member *second = first; second < end; second++)
      if (second->party == party && (!by_name || !strcmp(first->task, second->task)))
        self->pairs[self->pair_count++] = (pairing){.first = first, .second = second};
  return self->pair_count - before;
}

static rc_status find_pairs(job *self) {
  RC_ALLOCATE(self->pairs, (size_t)self->member_count * RC_MAX_TASKS + 1);
  self->by_name = true;
  for (int i = 0; i < self->arguments->operand_count; i++)
    self->by_name &= self->arguments->operand_count > 1 &&
                     !strcmp(self->arguments->operands[i], self->operands[i].path);
  const int last = self->member_count ? self->members[self->member_count - 1].party : 0;
  RC_REQUIRE(last > 0, RC_BAD_INPUT, "%s has no two tasks or points to compare; name a second file",
             self->arguments->operands[0]);
  for (int party = 1; party <= last; party++) {
    if (pair_with_party(self, party, true)) continue;
    pair_with_party(self, party, false);
    self->by_name = false;
  }
  return RC_OK;
}

static rc_status load(const job *self, member *which) {
  RC_TRY(load_once(which));
  RC_REQUIRE(which->stored.histograms->replicas > 0, RC_BAD_INPUT, "%s has no replicas to compare",
             which->from->path);
  return rc_read_fit_options(self->arguments, &which->stored.request);
}

static rc_status own_span(const job *self, member *which, rc_size_span *span) {
  RC_TRY(load(self, which));
  return rc_span_of(which->stored.histograms, which->stored.request.range, span);
}

static rc_status find_common_span(job *self) {
  RC_AUTO rc_size_span *spans = NULL;
  RC_ALLOCATE(spans, self->member_count);
  int count = 0;
  for (member *each = self->members; each < self->members + self->member_count; each++) {
    bool takes_part = false;
    for (int i = 0; i < self->pair_count; i++)
      takes_part |= self->pairs[i].first == each || self->pairs[i].second == each;
    if (takes_part) RC_TRY(own_span(self, each, &spans[count++]));
  }
  self->overlaps = rc_fit_common_span(spans, count, &self->span);
  return RC_OK;
}

static rc_status compare_pair(const job *self, pairing *pair) {
  RC_TRY(load(self, pair->first));
  RC_TRY(load(self, pair->second));
  const rc_histograms *one = pair->first->stored.histograms,
                      *other = pair->second->stored.histograms;
  const rc_fit_request request = pair->first->stored.request;
  rc_size_span span = self->span;
  if (self->by_name) RC_TRY(rc_span_of(one, request.range, &span));
  double normalisation;
  RC_TRY(rc_curve_of(one, NULL, 0, span, request.resamples, request.seed, NULL, &pair->first_gamma,
                     &normalisation));
  /* The tasks of one ensemble run in the same networks. */
  const bool paired = !strcmp(pair->first->from->path, pair->second->from->path) &&
                      pair->first->point == pair->second->point &&
                      strcmp(pair->first->task, pair->second->task) != 0;
  return rc_compare_on(one, other, paired, span, request.resamples, request.seed,
                       &pair->comparison);
}

static json_t *point_json(const member *which) {
  return which->point < 0 ? json_null() : json_integer(which->point);
}

static json_t *pairing_json(const pairing *pair) {
  json_t *json = json_object();
  json_object_set_new(json, "task", json_string(pair->first->task));
  json_object_set_new(json, "first", json_string(pair->first->from->path));
  json_object_set_new(json, "second", json_string(pair->second->from->path));
  json_object_set_new(json, "second_task", json_string(pair->second->task));
  json_object_set_new(json, "first_point", point_json(pair->first));
  json_object_set_new(json, "second_point", point_json(pair->second));
  json_object_set_new(json, "first_gamma", rc_bootstrap_json(&pair->first_gamma));
  json_object_update_new(json, rc_comparison_json(&pair->comparison));
  return json;
}

static void print_member(const member *which, bool with_task) {
  const rc_study *study = which->from->result.study;
  printf("%s", which->from->path);
  if (which->point >= 0) printf("@%d", which->point);
  if (with_task) printf(":%s", which->task);
  const int axes = which->point < 0 ? 0 : rc_study_axis_count(study);
  for (int axis = 0; axis < axes; axis++)
    printf("%s%s = %s%s", axis ? ", " : " (", rc_study_axis_key(study, axis),
           rc_study_axis_value(study, axis, which->point), axis + 1 == axes ? ")" : "");
}

static void print_span(const job *self) {
  const char *asked = rc_argument(self->arguments, "range");
  printf("All exponents are fitted from size %.0f", self->span.low);
  if (isfinite(self->span.high)) printf(" to %.0f", self->span.high);
  puts(asked && strncasecmp(asked, "auto", 4) != 0 ? "."
       : self->overlaps                            ? ", where the ranges of all overlap."
                        : ", the first's range. The others' overlap it too little: see --range.");
}

static rc_status report(const job *self) {
  const pairing *end = self->pairs + self->pair_count;
  if (rc_argument(self->arguments, "json")) {
    json_t *list = json_array();
    for (const pairing *pair = self->pairs; pair < end; pair++)
      json_array_append_new(list, pairing_json(pair));
    return rc_json_print(list);
  }
  if (!self->by_name) print_span(self);
  for (const pairing *pair = self->pairs; pair < end; pair++) {
    const bool alike = !strcmp(pair->first->task, pair->second->task);
    if (alike) printf("Task %s: ", pair->first->task);
    print_member(pair->second, !alike);
    printf(" against ");
    print_member(pair->first, !alike);
    printf("\n");
    rc_comparison_print(stdout, &pair->comparison, "");
    if (isnan(pair->first_gamma.value)) continue;
    printf("  %-16s %.3f", "first's gamma", pair->first_gamma.value);
    if (isfinite(pair->first_gamma.low))
      printf(" [%.3f, %.3f]", pair->first_gamma.low, pair->first_gamma.high);
    printf("\n");
  }
  return RC_OK;
}

static rc_status run(const rc_arguments *arguments) {
  RC_SCOPED(release_job) job self = {.arguments = arguments};
  RC_ALLOCATE(self.operands, arguments->operand_count);
  for (int i = 0; i < arguments->operand_count; i++)
    RC_TRY(open_operand(arguments, arguments->operands[i], &self.operands[i]));
  RC_TRY(find_members(&self));
  RC_TRY(find_pairs(&self));
  if (!self.by_name) RC_TRY(find_common_span(&self));
  for (int i = 0; i < self.pair_count; i++) RC_TRY(compare_pair(&self, &self.pairs[i]));
  return report(&self);
}

const rc_command rc_command_compare = {
    .name = "compare",
    .operands = "FILE[@POINT][:TASK]...",
    .summary = "Measures how far other p(s) lie from the first: of files, or of one's tasks or "
               "points.",
    .fewest_operands = 1,
    .most_operands = INT32_MAX,
    .options = {{"range", 0, "RANGE", "for the exponents (default: from the tasks' own ranges)"},
                RC_FIT_OPTIONS},
    .run = run,
};
