/* With x = ln s - centre, every law here is p ~ exp(slope u(x) - bend v(x)). Its likelihood is
 * concave, and depends on a sample only through the means of u and v. */
#include "fit/rivals.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "fit/size_grid.h"
#include "fit/uncertainty.h"

typedef struct {
  double u, v;
} features;

/* The cutoff's v is s less its part along ln s, which keeps narrow ranges well conditioned. */
static features features_of(rc_rival_law law, double x, double expm1_x) {
  if (law == RC_EXPONENTIAL) return (features){expm1_x, 0};
  return (features){x, law == RC_LOG_NORMAL ? x * x : expm1_x - x};
}

typedef struct {
  double slope, bend;
  double likelihood; /* its logarithm, for each value */
  double gradient_slope, gradient_bend;
  double uu, uv, vv; /* the law's covariances, which are minus the Hessian */
} trial;

typedef struct {
  const rc_size_grid *grid;
  features at[RC_GRID_NODES];
  features mean; /* of the sample in hand */
  trial best;    /* for the data */
  double gain;   /* in log-likelihood over the power law, for each value of the data */
  rc_exceedances test;
} family;

struct rc_contest {
  rc_size_grid grid;
  double n;
  family families[RC_RIVALS];
};

static trial evaluate(const family *law, double slope, double bend) {
  const rc_size_grid *grid = law->grid;
  double top = -INFINITY, total = 0, u = 0, v = 0, uu = 0, uv = 0, vv = 0;
  for (int i = 0; i < grid->nodes; i++) {
    const double exponent = slope * law->at[i].u - bend * law->at[i].v;
    top = RC_MAX(top, exponent);
  }
  for (int i = 0; i < grid->nodes; i++) {
    const double exponent = slope * law->at[i].u - bend * law->at[i].v - top;
    if (exponent < -600) continue;
    const double mass = grid->weight[i] * exp(exponent);
    const double du = law->at[i].u - law->mean.u, dv = law->at[i].v - law->mean.v;
    total += mass;
    u += mass * du;
    v += mass * dv;
    uu += mass * du * du;
    uv += mass * du * dv;
    vv += mass * dv * dv;
  }
  u /= total;
  v /= total;
  return (trial){.slope = slope,
                 .bend = bend,
                 .likelihood = slope * law->mean.u - bend * law->mean.v - top - log(total),
                 .gradient_slope = -u,
                 .gradient_bend = v,
                 .uu = uu / total - u * u,
                 .uv = uv / total - u * v,
                 .vv = vv / total - v * v};
}

/* Newton's method with halved steps, until the likelihood of `n` values has nothing to gain. A free
 * bend stays positive. */
static trial climb(const family *law, trial at, bool bend_is_free, double n) {
  for (int iteration = 0; iteration < 100; iteration++) {
    const double lean = at.uv / at.uu, profile_curvature = at.vv - lean * at.uv;
    double bend_step = 0;
    if (bend_is_free && profile_curvature > 0)
      bend_step =
          fmax((at.gradient_bend + lean * at.gradient_slope) / profile_curvature, -0.9 * at.bend);
    const double slope_step = at.gradient_slope / at.uu + lean * bend_step;
    const double promised = at.gradient_slope * slope_step + at.gradient_bend * bend_step;
    if (!(promised > fmax(1e-5 / n, 1e-14))) break;
    trial next = at;
    for (int halvings = 0; halvings < 50 && !(next.likelihood > at.likelihood); halvings++)
      next = evaluate(law, at.slope + ldexp(slope_step, -halvings),
                      at.bend + ldexp(bend_step, -halvings));
    if (!(next.likelihood > at.likelihood)) break;
    at = next;
  }
  return at;
}

static trial best_slope(const family *law, double slope, double bend, double n) {
  return climb(law, evaluate(law, slope, bend), false, n);
}

static void take_sample(rc_contest *contest, const rc_sample *sample) {
  const double scale = exp(-contest->grid.centre);
  features sums[RC_RIVALS] = {0};
  for (int bin = 0; bin < sample->bins; bin++) {
    const double x = sample->log_size[bin] - contest->grid.centre;
    const double expm1_x = fabs(x) < 0.1 ? expm1(x) : sample->size[bin] * scale - 1;
    for (rc_rival_law law = 0; law < RC_RIVALS; law++) {
      const features here = features_of(law, x, expm1_x);
      sums[law].u += sample->count[bin] * here.u;
      sums[law].v += sample->count[bin] * here.v;
    }
  }
  for (rc_rival_law law = 0; law < RC_RIVALS; law++)
    contest->families[law].mean = (features){sums[law].u / sample->n, sums[law].v / sample->n};
}

/* The power law is summed on the rivals' grid, so that the grid's error cancels in the ratios. */
static double power_law_likelihood(const rc_contest *contest, double gamma, double n) {
  return best_slope(&contest->families[RC_LOG_NORMAL], gamma, 0, n).likelihood;
}

/* The log-normal and the cutoff contain the power law, at a bend of 0. */
static void fit_nested(family *law, const rc_sample *sample, double gamma) {
  const trial straight = law->best = best_slope(law, gamma, 0, sample->n);
  if (!(straight.gradient_bend > 0)) return;
  const double largest = sample->log_size[sample->bins - 1] - law->grid->centre;
  const double gentle = 0.1 / fmax(expm1(largest) - largest, law->mean.v);
  const trial bent = climb(law, best_slope(law, gamma, gentle, sample->n), true, sample->n);
  if (!((bent.likelihood - straight.likelihood) * sample->n > 1e-4)) return;
  law->best = bent;
  law->gain = bent.likelihood - straight.likelihood;
}

static void fit_exponential(rc_contest *contest, const rc_sample *sample, double gamma) {
  family *law = &contest->families[RC_EXPONENTIAL];
  const double scale = exp(contest->grid.centre);
  const double mean_excess = fmax((law->mean.u + 1) * scale - sample->low, 1 / sample->n);
  law->best = best_slope(law, -scale * log1p(1 / mean_excess), 0, sample->n);
  law->gain = law->best.likelihood - power_law_likelihood(contest, gamma, sample->n);
}

rc_status rc_contest_create(const rc_sample *sample, double gamma, rc_contest **contest) {
  RC_ALLOCATE(*contest, 1);
  rc_contest *made = *contest;
  made->n = sample->n;
  rc_size_grid_lay(sample, &made->grid);
  for (rc_rival_law law = 0; law < RC_RIVALS; law++) {
    made->families[law].grid = &made->grid;
    for (int i = 0; i < made->grid.nodes; i++)
      made->families[law].at[i] = features_of(law, made->grid.x[i], expm1(made->grid.x[i]));
  }
  take_sample(made, sample);
  fit_exponential(made, sample, gamma);
  fit_nested(&made->families[RC_LOG_NORMAL], sample, gamma);
  fit_nested(&made->families[RC_CUTOFF], sample, gamma);
  return RC_OK;
}

void rc_contest_release(rc_contest **contest) {
  free(*contest);
  *contest = NULL;
}

/* Among resamples the data's bend is the true one, so what a greater bend gains is chance. */
static double chance_gain(const family *law, double n) {
  if (law->gain == 0) return 0;
  const trial held = best_slope(law, law->best.slope, law->best.bend, n);
  return held.gradient_bend > 0 ? climb(law, held, true, n).likelihood - held.likelihood : 0;
}

void rc_contest_add(rc_contest *contest, const rc_sample *resample, double gamma, double widening) {
  const double n = contest->n;
  take_sample(contest, resample);
  family *exponential = &contest->families[RC_EXPONENTIAL];
  const double gain = best_slope(exponential, exponential->best.slope, 0, n).likelihood -
                      power_law_likelihood(contest, gamma, n);
  rc_exceedances_add(&exponential->test, n * widening * fabs(gain - exponential->gain),
                     n * fabs(exponential->gain));
  for (rc_rival_law law = RC_LOG_NORMAL; law < RC_RIVALS; law++) {
    family *nested = &contest->families[law];
    rc_exceedances_add(&nested->test, n * widening * widening * chance_gain(nested, n),
                       n * nested->gain);
  }
}

rc_rival rc_contest_rival(const rc_contest *contest, rc_rival_law law) {
  const family *fitted = &contest->families[law];
  const double slope = fitted->best.slope, bend = fitted->best.bend, centre = contest->grid.centre;
  rc_rival rival = {.log_likelihood_ratio = 0 - fitted->gain * contest->n,
                    .p_value = rc_exceedances_share(&fitted->test)};
  /* A bend can rest on a few largest values, which no resample exceeds, so that resamples scatter
   * too little. Hence the p-value is never taken below that of the chi-square test. */
  const double chi_square_p = erfc(sqrt(fabs(rival.log_likelihood_ratio)));
  if (law != RC_EXPONENTIAL && rival.p_value < chi_square_p) rival.p_value = chi_square_p;
  if (law == RC_EXPONENTIAL) {
    rival.rate = -slope * exp(-centre);
  } else if (law == RC_LOG_NORMAL) {
    rival.gamma = slope + 2 * bend * centre;
    rival.curvature = bend;
  } else {
    rival.gamma = slope + bend;
    rival.rate = bend * exp(-centre);
  }
  return rival;
}
