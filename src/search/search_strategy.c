#include "search/search_strategy.h"

#include <math.h>

#include "base/memory.h"
#include "config/study_parts.h"

/* With mirrors at the cube's faces, a wider distribution is no different from a uniform one. */
static const double WIDEST_SIGMA = 0.5;
static const double LEAST_PIVOT = 1e-12;

struct rc_strategy {
  int dimension, parents, generation;
  double effective_parents, sigma;
  double mean[RC_MAX_RANGES], sigma_path[RC_MAX_RANGES], covariance_path[RC_MAX_RANGES];
  double covariance[RC_MAX_RANGES][RC_MAX_RANGES], factor[RC_MAX_RANGES][RC_MAX_RANGES]; /* lower */
  struct {
    double weight;              /* of the member that takes this place in the ranking */
    double step[RC_MAX_RANGES]; /* from the mean, in units of sigma */
  } members[];
};

rc_status rc_strategy_create(int dimension, int population, rc_strategy **created) {
  rc_strategy *self = rc_allocate(1, sizeof *self + population * sizeof *self->members);
  RC_REQUIRE(self, RC_FAILED, "out of memory");
  self->dimension = dimension;
  self->parents = population / 2;
  self->sigma = sqrt(1.0 / 12); /* that of the first, uniform generation */
  for (int i = 0; i < dimension; i++) {
    self->mean[i] = 0.5;
    self->covariance[i][i] = self->factor[i][i] = 1;
  }
  double sum = 0, squares = 0;
  for (int k = 0; k < self->parents; k++) {
    const double weight = self->members[k].weight = log((self->parents + 0.5) / (k + 1));
    sum += weight;
    squares += weight * weight;
  }
  for (int k = 0; k < self->parents; k++) self->members[k].weight /= sum;
  self->effective_parents = sum * sum / squares;
  *created = self;
  return RC_OK;
}

static double mirror_into_cube(double x) {
  return fabs(remainder(x, 2));
}

void rc_strategy_propose(rc_strategy *self, int member, rc_random *random, double *point) {
  double *step = self->members[member].step, normal[RC_MAX_RANGES];
  for (int i = 0; i < self->dimension; i++) {
    if (self->generation == 0) {
      step[i] = (rc_random_uniform(random) - 0.5) / self->sigma;
    } else {
      /* The mean averages out its parents' luck, so it is worth a trial of its own. */
      normal[i] = member == 0 ? 0 : rc_random_gaussian(random);
      step[i] = 0;
      for (int j = 0; j <= i; j++) step[i] += self->factor[i][j] * normal[j];
    }
    point[i] = mirror_into_cube(self->mean[i] + self->sigma * step[i]);
  }
}

/* Sigma grows while successive shifts of the mean agree, and shrinks while they cancel. */
static void adapt_sigma(rc_strategy *self, const double *shift) {
  const double n = self->dimension, mu = self->effective_parents;
  const double rate = (mu + 2) / (n + mu + 5);
  const double damping = 1 + rate + 2 * fmax(0, sqrt((mu - 1) / (n + 1)) - 1);
  const double expected_length = sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n));
  double whitened[RC_MAX_RANGES], squares = 0;
  for (int i = 0; i < self->dimension; i++) {
    whitened[i] = shift[i];
    for (int j = 0; j < i; j++) whitened[i] -= self->factor[i][j] * whitened[j];
    whitened[i] /= self->factor[i][i];
    double *path = &self->sigma_path[i];
    *path = (1 - rate) * *path + sqrt(rate * (2 - rate) * mu) * whitened[i];
    squares += *path * *path;
  }
  self->sigma *= exp(rate / damping * (sqrt(squares) / expected_length - 1));
  self->sigma = fmin(self->sigma, WIDEST_SIGMA);
}

static void adapt_covariance(rc_strategy *self, const int *ranking, const double *shift) {
  const double n = self->dimension, mu = self->effective_parents;
  const double rate = (4 + mu / n) / (n + 4 + 2 * mu / n);
  const double rank_one = 2 / ((n + 1.3) * (n + 1.3) + mu);
  const double rank_mu = fmin(1 - rank_one, 2 * (mu - 2 + 1 / mu) / ((n + 2) * (n + 2) + mu));
  double *path = self->covariance_path;
  for (int i = 0; i < self->dimension; i++) {
    path[i] = (1 - rate) * path[i] + sqrt(rate * (2 - rate) * mu) * shift[i];
    for (int j = 0; j <= i; j++) {
      double of_parents = 0;
      for (int k = 0; k < self->parents; k++) {
        const double *step = self->members[ranking[k]].step;
        of_parents += self->members[k].weight * step[i] * step[j];
      }
      self->covariance[i][j] = (1 - rank_one - rank_mu) * self->covariance[i][j] +
                               rank_one * path[i] * path[j] + rank_mu * of_parents;
    }
  }
}

/* Not LAPACK's, whose last bits depend on the processor and would steer the search. */
static void factorise(rc_strategy *self) {
  for (int i = 0; i < self->dimension; i++)
    for (int j = 0; j <= i; j++) {
      double rest = self->covariance[i][j];
      for (int k = 0; k < j; k++) rest -= self->factor[i][k] * self->factor[j][k];
      self->factor[i][j] = j < i ? rest / self->factor[j][j] : sqrt(fmax(rest, LEAST_PIVOT));
    }
}

void rc_strategy_learn(rc_strategy *self, const int *ranking) {
  double shift[RC_MAX_RANGES] = {0};
  for (int i = 0; i < self->dimension; i++) {
    for (int k = 0; k < self->parents; k++)
      shift[i] += self->members[k].weight * self->members[ranking[k]].step[i];
    self->mean[i] += self->sigma * shift[i];
  }
  adapt_sigma(self, shift);
  adapt_covariance(self, ranking, shift);
  factorise(self);
  self->generation++;
}
