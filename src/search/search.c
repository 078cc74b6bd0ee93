/* The course of a search: which trials there are, which end early, and which wins. */
#include "search/search.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "config/study_parts.h"
#include "search/search_strategy.h"

enum { DEFAULT_ONE_STEP = 1000 };
static const double RESOLUTION = 1e-3; /* of a trial's values, as a share of their range */

rc_status rc_search_create(const rc_study *study, const rc_recordings *recordings,
                           rc_search *search) {
  *search = (rc_search){.study = study, .recordings = recordings};
  RC_REQUIRE(rc_study_axis_count(study) == 0, RC_BAD_INPUT,
             "a study with a [sweep] cannot be searched; leave the sweep out, and add it to the "
             "study that the search writes");
  search->range_count = rc_study_search_ranges(study, &search->ranges);
  RC_REQUIRE(search->range_count > 0, RC_BAD_INPUT,
             "there is nothing to search: every range in [search] is off");
  rc_settings *settings = &search->settings;
  rc_study_point(study, 0, settings);
  settings->parallel.wall_time = 0; /* it limits this job, not the study that is found */
  if (settings->search.objective == RC_OBJECTIVE_ONE_STEP && !settings->protocol.one_step)
    settings->protocol.one_step = DEFAULT_ONE_STEP;
  const size_t rows = (size_t)settings->search.trials + RC_FINALISTS;
  RC_ALLOCATE(search->trials, rows);
  RC_ALLOCATE(search->values, rows * search->range_count);
  return rc_strategy_create(search->range_count, settings->search.population, &search->strategy);
}

void rc_search_release(rc_search *search) {
  free(search->trials);
  free(search->values);
  free(search->strategy);
  *search = (rc_search){0};
}

static double mean_loss(const rc_trial *trial) {
  return trial->total_loss / trial->attempts;
}

static bool can_win(const rc_trial *trial) {
  return trial->state == RC_TRIAL_COMPLETE && isfinite(trial->total_loss);
}

static int by_loss(const void *a, const void *b, void *trials) {
  const int i = *(const int *)a, j = *(const int *)b;
  const double x = mean_loss((rc_trial *)trials + i), y = mean_loss((rc_trial *)trials + j);
  return x != y ? (x > y) - (x < y) : i - j;
}

static rc_status rank(rc_trial *trials, int count, int **ranking) {
  RC_ALLOCATE(*ranking, count);
  for (int i = 0; i < count; i++) (*ranking)[i] = i;
  qsort_r(*ranking, count, sizeof **ranking, by_loss, trials);
  return RC_OK;
}

static double on_scale(const rc_search_range *range, double value) {
  return range->logarithmic ? log(value) : value;
}

/* The shortest decimal number near a position in [0, 1], so that people can read and type it. */
static double value_at(const rc_search_range *range, double position) {
  const double low = on_scale(range, range->low), high = on_scale(range, range->high);
  const double scaled = (1 - position) * low + position * high;
  const double exact =
      fmin(fmax(range->logarithmic ? exp(scaled) : scaled, range->low), range->high);
  for (int digits = 1; digits < 17; digits++) {
    char text[RC_NUMBER_TEXT];
    snprintf(text, sizeof text, "%.*g", digits, exact);
    const double value = strtod(text, NULL);
    if (value >= range->low && value <= range->high &&
        fabs(on_scale(range, value) - scaled) <= RESOLUTION * (high - low))
      return value;
  }
  return exact;
}

static void propose(rc_search *search, int trial) {
  rc_random random = rc_random_stream(search->settings.protocol.seed, trial, RC_DRAW_SEARCH, 0);
  double *values = rc_search_values(search, trial);
  rc_strategy_propose(search->strategy, trial - search->round.first, &random, values);
  for (int i = 0; i < search->range_count; i++) {
    const rc_search_range *range = &search->ranges[i];
    values[i] = value_at(range, values[i]);
    rc_key key;
    if (rc_key_parse(&search->settings, range->key, &key) == RC_OK &&
        key.setting->type == RC_TYPE_INTEGER)
      values[i] = round(values[i]);
  }
  search->trials[trial].origin = trial;
}

static rc_status begin_generation(rc_search *search, int finished) {
  const int population = search->settings.search.population;
  rc_round *round = &search->round;
  if (finished > 0 && search->settings.search.method == RC_SEARCH_EVOLUTION) {
    RC_AUTO int *ranking = NULL;
    RC_TRY(rank(search->trials + round->first, population, &ranking));
    rc_strategy_learn(search->strategy, ranking);
  }
  *round = (rc_round){.first = finished,
                      .count = RC_MIN(population, search->settings.search.trials - finished),
                      .seeds = search->settings.search.seeds,
                      .bar = INFINITY};
  for (int i = 0; i < round->count; i++) propose(search, finished + i);
  if (finished == 0) return RC_OK;
  RC_AUTO int *ranking = NULL;
  RC_TRY(rank(search->trials, finished, &ranking));
  round->best = mean_loss(&search->trials[ranking[0]]);
  round->bar = mean_loss(&search->trials[ranking[population / 2 - 1]]);
  return RC_OK;
}

static rc_status begin_final(rc_search *search, int finished) {
  RC_AUTO int *ranking = NULL;
  RC_TRY(rank(search->trials, finished, &ranking));
  rc_round *round = &search->round;
  *round = (rc_round){
      .first = finished, .seeds = RC_FINAL_SEEDS * search->settings.search.seeds, .bar = INFINITY};
  for (int place = 0; place < finished && round->count < RC_FINALISTS; place++) {
    if (!can_win(&search->trials[ranking[place]])) continue;
    const int finalist = finished + round->count++;
    search->trials[finalist].origin = ranking[place];
    for (int i = 0; i < search->range_count; i++)
      rc_search_values(search, finalist)[i] = rc_search_values(search, ranking[place])[i];
  }
  return RC_OK;
}

rc_status rc_search_advance(rc_search *search) {
  const int finished = search->round.first + search->round.count;
  if (finished < search->settings.search.trials) return begin_generation(search, finished);
  if (!rc_search_in_final(search)) return begin_final(search, finished);
  search->round.count = 0;
  return RC_OK;
}

/* It would miss the bar even if its other attempts matched the best trial so far. */
static bool is_hopeless(const rc_round *round, const rc_trial *trial) {
  const double at_best = trial->total_loss + (round->seeds - trial->attempts) * round->best;
  return at_best / round->seeds > round->bar;
}

void rc_search_count(rc_search *search, int number, rc_outcome outcome) {
  rc_trial *trial = &search->trials[number];
  trial->attempts++;
  trial->proficient += outcome.kind == RC_OUTCOME_PROFICIENT;
  trial->total_loss += outcome.loss;
  if (outcome.kind == RC_OUTCOME_INVALID)
    trial->state = RC_TRIAL_INVALID;
  else if (trial->attempts == search->round.seeds)
    trial->state = RC_TRIAL_COMPLETE;
  else if (is_hopeless(&search->round, trial))
    trial->state = RC_TRIAL_PRUNED;
}

const rc_trial *rc_search_best(const rc_search *search, int first, int count) {
  const rc_trial *best = NULL;
  for (const rc_trial *trial = search->trials + first; count-- > 0; trial++)
    if (can_win(trial) && (!best || mean_loss(trial) < mean_loss(best))) best = trial;
  return best;
}

const rc_trial *rc_search_winner(const rc_search *search) {
  return rc_search_best(search, search->settings.search.trials, RC_FINALISTS);
}

const rc_trial *rc_search_finalist(const rc_search *search, int trial) {
  const rc_trial *finalists = search->trials + search->settings.search.trials;
  for (int i = 0; i < RC_FINALISTS; i++)
    if (finalists[i].attempts > 0 && finalists[i].origin == trial) return &finalists[i];
  return NULL;
}

double rc_trial_score(const rc_trial *trial) {
  return fabs(mean_loss(trial));
}

int rc_search_attempt(const rc_search *search, int trial, int seed) {
  return RC_MIN(trial, search->settings.search.trials) * search->settings.search.seeds + seed;
}
