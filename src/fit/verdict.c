#include "fit/verdict.h"

#include <math.h>

#include "base/text.h"

static const double FIT_LEVEL = 0.1; /* Clauset, Shalizi and Newman's */
static const double RIVAL_LEVEL = 0.05;
/* A little more than the KS distance that RC_SMALL_SAMPLE values can tell from chance. */
static const double SMALL_DISTANCE = 0.05;
/* Over the exponential. A searched range flatters the power law, so that lower odds let geometric
 * samples through. */
static const double LEAST_ODDS = 1000;
static const double LEAST_SPAN = 10;
enum { FEWEST_VALUES = 50, FEWEST_RESAMPLES = 100 };

#define SAY(analysis, ...)                                                                         \
  rc_append((analysis)->verdict, sizeof(analysis)->verdict, "", __VA_ARGS__)

static void say_range(rc_analysis *analysis) {
  const rc_fit *fit = &analysis->fits[RC_FIT_ML];
  if (isinf(fit->s_max))
    SAY(analysis, "from size %.0f", fit->s_min);
  else
    SAY(analysis, "on [%.0f, %.0f]", fit->s_min, fit->s_max);
}

void rc_explain_no_fit(const rc_sample *sample, bool is_ensemble, rc_analysis *analysis) {
  const char *thing = is_ensemble ? "cluster" : "value";
  analysis->conclusion = RC_NO_FIT;
  SAY(analysis, "No fit: ");
  if (analysis->clusters == 0) {
    SAY(analysis, "there are no %s.",
        is_ensemble && !analysis->replicas ? "replicas" : "sizes of 1 or more");
    return;
  }
  if (sample->n == 0)
    SAY(analysis, "there is no %s ", thing);
  else if (sample->n == 1)
    SAY(analysis, "there is only one %s ", thing);
  else
    SAY(analysis, "all %.0f %ss ", sample->n, thing);
  say_range(analysis);
  if (sample->n > 1) SAY(analysis, " have the same size, %.0f", sample->size[0]);
  SAY(analysis, ", and an exponent needs two different sizes.");
}

static bool wins(const rc_rival *rival) {
  return rival->log_likelihood_ratio < 0 && rival->p_value < RIVAL_LEVEL;
}

/* The likeliest of the rivals that beat the power law by more than chance, or -1. */
static int winning_rival(const rc_analysis *analysis) {
  int winner = -1;
  double best = 0;
  for (int law = 0; law < RC_RIVALS; law++) {
    const rc_rival *rival = &analysis->rivals[law];
    /* The cutoff contains the exponential, and must earn its second parameter against that too. */
    const double ratio = rival->log_likelihood_ratio - (law == RC_EXPONENTIAL ? 2 : 0);
    if (wins(rival) && ratio < best) {
      best = ratio;
      winner = law;
    }
  }
  return winner;
}

static const char *obstacle_to_a_test(const rc_analysis *analysis) {
  const rc_fit *fit = &analysis->fits[RC_FIT_ML];
  if (fit->s_max - fit->s_min < 2) return "any counts of two sizes lie on a power law";
  if (fit->n < FEWEST_VALUES) return "the sample is too small to test its shape";
  if (analysis->resamples < FEWEST_RESAMPLES) return "a test needs at least 100 resamples";
  if (isnan(fit->gamma.low)) return "the resamples do not differ";
  return NULL;
}

/* A fit that passes its tests shows nothing if laws without a heavy tail would pass them too. */
static const char *unmet_condition(double largest, const rc_analysis *analysis) {
  const rc_fit *fit = &analysis->fits[RC_FIT_ML];
  const rc_rival *exponential = &analysis->rivals[RC_EXPONENTIAL];
  if (largest < LEAST_SPAN * fit->s_min) return "the sizes span less than a decade";
  if (!(fit->gamma.value < 0)) return "p(s) does not fall";
  /* The odds take the clusters to be independent, which those of one replica are not. */
  const bool by_chance = analysis->replicas >= 2 && !(exponential->p_value < FIT_LEVEL);
  if (by_chance || !(exponential->log_likelihood_ratio >= log(LEAST_ODDS)))
    return "an exponential is not ruled out";
  return NULL;
}

static void say_evidence(rc_analysis *analysis, double p, bool rejected, int rival) {
  static const char *const RIVALS[] = {"an exponential", "a log-normal", "a law with a cutoff"};
  const double distance = analysis->fits[RC_FIT_ML].ks_distance;
  const bool small = distance <= SMALL_DISTANCE;
  SAY(analysis, ": the KS distance of %.*f is %s %s %s chance", distance < 0.001 ? 5 : 3, distance,
      small ? "small" : "large", small == rejected ? "but" : "and", rejected ? "beyond" : "within");
  if (p == 0)
    SAY(analysis, " (p < %.2g)", 1.0 / analysis->resamples);
  else if (!isnan(p))
    SAY(analysis, " (p = %.2g)", p);
  if (rival < 0)
    SAY(analysis, ", and no rival fits significantly better.");
  else if (rival != RC_EXPONENTIAL && wins(&analysis->rivals[RC_EXPONENTIAL]))
    SAY(analysis, ", and both an exponential and %s fit better.", RIVALS[rival]);
  else
    SAY(analysis, ", and %s fits better.", RIVALS[rival]);
}

static rc_conclusion weigh_tests(const rc_analysis *analysis, bool rejected) {
  const bool close = analysis->fits[RC_FIT_ML].ks_distance <= SMALL_DISTANCE;
  /* An exponential has no more freedom than the power law, so its winning is no small matter. */
  if (wins(&analysis->rivals[RC_EXPONENTIAL])) return RC_NOT_POWER_LAW;
  if (close) return rejected ? RC_NEAR_POWER_LAW : RC_POWER_LAW;
  return rejected ? RC_NOT_POWER_LAW : RC_UNDECIDED;
}

void rc_give_verdict(double largest, rc_analysis *analysis) {
  static const char *const OPENINGS[] = {
      [RC_UNDECIDED] = "Undecided about a power law",
      [RC_POWER_LAW] = "Consistent with a power law",
      [RC_NEAR_POWER_LAW] = "Close to, but not exactly, a power law",
      [RC_NOT_POWER_LAW] = "Not a power law",
  };
  const rc_fit *fit = &analysis->fits[RC_FIT_ML];
  const char *obstacle = obstacle_to_a_test(analysis);
  const double p = analysis->replicas >= 2 ? analysis->p_value_replicas : fit->p_value;
  const bool rejected = !(p >= FIT_LEVEL); /* a law too broad to simulate has no p-value */
  const int rival = winning_rival(analysis);
  const rc_conclusion tested = weigh_tests(analysis, rejected || rival >= 0);
  if (!obstacle && tested != RC_NOT_POWER_LAW) obstacle = unmet_condition(largest, analysis);
  analysis->conclusion = obstacle ? RC_UNDECIDED : tested;
  analysis->verdict[0] = '\0';
  SAY(analysis, "%s ", OPENINGS[analysis->conclusion]);
  if (analysis->conclusion != RC_NOT_POWER_LAW)
    SAY(analysis, "of exponent %.2f ", fit->gamma.value);
  say_range(analysis);
  if (obstacle)
    SAY(analysis, ": %s.", obstacle);
  else
    say_evidence(analysis, p, rejected, rival);
}
