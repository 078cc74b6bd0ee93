/* The most correlated standardised units are summed in pairs, until a cluster holds a quarter of
 * all. The spectrum's exponent is fitted to the upper half of the modes of the largest clusters. */
#include "criticality/coarse_graining.h"

#include <cblas.h>
#include <lapacke.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

/* Below this share of a unit's variance, what is left is the rounding of float32. */
static const double LEAST_VARIANCE = 1e-4;
/* Silent samples, and others, that a level needs. */
static const double FEWEST_SAMPLES = 50;

/* The units in an order in which each cluster of each level is a run that starts at a multiple of
 * its size. Those that found no partner stand last. */
typedef struct {
  int units, levels;
  int *order;
} hierarchy;

static void hierarchy_release(hierarchy *tree) {
  free(tree->order);
}

/* The last level has four clusters or more, unless that would leave under three levels. */
static int level_count(int units) {
  int levels = 3;
  while (levels < RC_GRAIN_LEVELS && units >> levels >= 4) levels++;
  return levels;
}

typedef struct {
  int count;
  const float *products;
  float *scale;
  bool *taken;
} pairing;

static float correlation(const pairing *pairs, int one, int other) {
  return pairs->products[rc_triangle_place(one, other)] * (pairs->scale[one] * pairs->scale[other]);
}

/* `best`, if it is not -1, wins a tie. */
static int best_partner(const pairing *pairs, int cluster, int best) {
  float highest = best < 0 ? -INFINITY : correlation(pairs, cluster, best);
  for (int other = 0; other < pairs->count; other++) {
    if (other == cluster || pairs->taken[other]) continue;
    const float value = correlation(pairs, cluster, other);
    if (value <= highest) continue;
    highest = value;
    best = other;
  }
  return best;
}

/* Lists the clusters pair by pair. Following best partners until two choose each other gives the
 * pairs that taking the highest correlation first would, without sorting them all. */
static rc_status pair_up(const float *products, int count, int *listed) {
  RC_AUTO float *scale = NULL;
  RC_AUTO bool *taken = NULL;
  RC_AUTO int *chain = NULL;
  RC_ALLOCATE(scale, count);
  RC_ALLOCATE(taken, count);
  RC_ALLOCATE(chain, count);
  for (int i = 0; i < count; i++) {
    const float squares = products[rc_triangle_place(i, i)];
    scale[i] = squares > 1e-20f ? 1 / sqrtf(squares) : 0;
  }
  const pairing pairs = {count, products, scale, taken};
  for (int done = 0, length = 0, first_free = 0; done < count;) {
    while (taken[first_free]) first_free++;
    if (length == 0) chain[length++] = first_free;
    const int last = chain[length - 1], before = length > 1 ? chain[length - 2] : -1;
    const int partner = best_partner(&pairs, last, before);
    if (partner != before) {
      chain[length++] = partner;
      continue;
    }
    taken[listed[done++] = last] = true;
    if (partner >= 0) taken[listed[done++] = partner] = true;
    length -= 2;
  }
  return RC_OK;
}

static void sum_pairs(const float *products, const int *listed, int pairs, float *summed) {
  for (int i = 0; i < pairs; i++)
    for (int j = 0; j <= i; j++) {
      float sum = 0;
      for (int corner = 0; corner < 4; corner++)
        sum += products[rc_triangle_place(listed[2 * i + corner / 2], listed[2 * j + corner % 2])];
      *summed++ = sum;
    }
}

static rc_status build_hierarchy(const float *products, int units, hierarchy *tree) {
  *tree = (hierarchy){.units = units, .levels = level_count(units)};
  RC_AUTO int *listed = NULL;
  RC_AUTO int *before = NULL;
  RC_AUTO float *room = NULL;
  RC_ALLOCATE(tree->order, units);
  RC_ALLOCATE(listed, units);
  RC_ALLOCATE(before, units);
  RC_ALLOCATE(room, 2 * rc_triangle_size(units / 2));
  for (int unit = 0; unit < units; unit++) tree->order[unit] = unit;
  for (int level = 0; level + 1 < tree->levels; level++) {
    const int count = units >> level, size = 1 << level;
    RC_TRY(pair_up(products, count, listed));
    memcpy(before, tree->order, units * sizeof *before);
    for (int i = 0; i < count; i++)
      memcpy(tree->order + i * size, before + listed[i] * size, size * sizeof *before);
    float *summed = room + level % 2 * rc_triangle_size(units / 2);
    sum_pairs(products, listed, count / 2, summed);
    products = summed;
  }
  return RC_OK;
}

/* A cluster's sum of squares is that of its halves, and twice the products between them. */
static rc_status add_variances(const hierarchy *tree, const float *products, double rows,
                               rc_grain_sums *sums) {
  RC_AUTO double *squares = NULL;
  RC_ALLOCATE(squares, tree->units);
  for (int level = 0; level < tree->levels; level++)
    for (int cluster = 0; cluster < tree->units >> level; cluster++) {
      const int size = 1 << level, *members = tree->order + cluster * size;
      double sum = level ? squares[2 * cluster] + squares[2 * cluster + 1]
                         : products[rc_triangle_place(*members, *members)];
      for (int i = 0; i < size / 2; i++)
        for (int j = size / 2; j < size; j++)
          sum += 2.0 * products[rc_triangle_place(members[i], members[j])];
      sums->squares[level] += squares[cluster] = sum;
      sums->samples[level] += rows;
    }
  return RC_OK;
}

static void gather(const float *products, const int *members, int size, double *matrix) {
  for (int i = 0; i < size; i++)
    for (int j = 0; j < size; j++) *matrix++ = products[rc_triangle_place(members[i], members[j])];
}

static double rows_in(const rc_recording *recording, int stretch, int stretches) {
  return (double)(rc_stretch_start(recording, stretch + 1, stretches) -
                  rc_stretch_start(recording, stretch, stretches));
}

/* The variance, in the stretches from `first` to before `end`, along each cluster's modes. */
static rc_status add_modes(const hierarchy *tree, const float *chosen_on,
                           const rc_recording *recording, const rc_covariance *covariance,
                           int first, int end, rc_grain_sums *sums) {
  const int size = RC_MIN(1 << (tree->levels - 1), RC_MOST_MODES), area = size * size;
  RC_AUTO double *modes = NULL;
  RC_ALLOCATE(modes, 3 * area);
  double *measured = modes + area, *image = measured + area, eigenvalues[RC_MOST_MODES];
  for (int start = 0; start + size <= tree->units; start += size) {
    gather(chosen_on, tree->order + start, size, modes);
    RC_REQUIRE(!LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'L', size, modes, size, eigenvalues),
               RC_FAILED, "the modes of a coarse-grained cluster could not be found");
    for (int stretch = first; stretch < end; stretch++) {
      gather(rc_stretch_products(covariance, stretch), tree->order + start, size, measured);
      cblas_dsymm(CblasColMajor, CblasLeft, CblasLower, size, size, 1, measured, size, modes, size,
                  0, image, size);
      for (int rank = 0; rank < size; rank++) {
        const int column = (size - 1 - rank) * size;
        sums[stretch].mode_squares[rank] += cblas_ddot(size, modes + column, 1, image + column, 1);
        sums[stretch].mode_samples[rank] += rows_in(recording, stretch, covariance->stretches);
      }
    }
  }
  return RC_OK;
}

static rc_status add_silences(const hierarchy *tree, rc_row_cursor *cursor, double rows,
                              rc_grain_sums *sums) {
  RC_AUTO uint8_t *silent = NULL;
  RC_ALLOCATE(silent, 2 * tree->units);
  for (size_t row = 0; row < (size_t)rows; row++) {
    rc_row_cursor_next(cursor);
    uint8_t *own = silent;
    for (int i = 0; i < tree->units; i++) own[i] = cursor->events[tree->order[i]] == 0;
    for (int level = 0, count = tree->units; level < tree->levels; level++, count /= 2) {
      int total = 0;
      for (int i = 0; i < count; i++) total += own[i];
      sums->silent[level] += total;
      for (int i = 0; i < count / 2; i++) own[count + i] = own[2 * i] & own[2 * i + 1];
      own += count;
    }
  }
  return RC_OK;
}

static rc_status measure_half(const rc_covariance *covariance, int first, int end,
                              rc_row_cursor *cursor, rc_grain_sums *sums) {
  const size_t entries = rc_triangle_size(covariance->units);
  RC_AUTO float *other_half = NULL;
  RC_ALLOCATE(other_half, entries);
  for (int stretch = 0; stretch < covariance->stretches; stretch++)
    if (stretch < first || stretch >= end)
      cblas_saxpy((int)entries, 1, rc_stretch_products(covariance, stretch), 1, other_half, 1);
  RC_SCOPED(hierarchy_release) hierarchy tree = {0};
  RC_TRY(build_hierarchy(other_half, covariance->units, &tree));
  for (int stretch = first; stretch < end; stretch++) {
    const double rows = rows_in(cursor->recording, stretch, covariance->stretches);
    RC_TRY(add_variances(&tree, rc_stretch_products(covariance, stretch), rows, &sums[stretch]));
    RC_TRY(add_silences(&tree, cursor, rows, &sums[stretch]));
  }
  return add_modes(&tree, other_half, cursor->recording, covariance, first, end, sums);
}

size_t rc_coarse_grain_bytes(int units) {
  return sizeof(float) * (rc_triangle_size(units) + 2 * rc_triangle_size(units / 2));
}

rc_status rc_coarse_grain(const rc_recording *recording, rc_view view,
                          const rc_covariance *covariance, rc_grain_sums *sums) {
  RC_SCOPED(rc_row_cursor_release) rc_row_cursor cursor = {0};
  RC_TRY(rc_row_cursor_create(recording, view, &cursor));
  const int middle = covariance->stretches / 2;
  RC_TRY(measure_half(covariance, 0, middle, &cursor, sums));
  return measure_half(covariance, middle, covariance->stretches, &cursor, sums);
}

static int leading_variances(const double *squares, const double *samples, int most) {
  int count = 0;
  while (count < most && squares[count] > LEAST_VARIANCE * samples[count]) count++;
  return count;
}

rc_grain_choice rc_grains_choose(const rc_grain_sums *sums) {
  rc_grain_choice choice = {leading_variances(sums->squares, sums->samples, RC_GRAIN_LEVELS), 0, 0};
  for (int level = 0; level < RC_GRAIN_LEVELS; level++, choice.silent_levels++)
    if (fmin(sums->silent[level], sums->samples[level] - sums->silent[level]) < FEWEST_SAMPLES)
      break;
  int size = 0;
  while (size < RC_MOST_MODES && sums->mode_samples[size] > 0) size++;
  /* The lower half of a spectrum falls off whatever the upper does. */
  choice.modes = leading_variances(sums->mode_squares, sums->mode_samples, size / 2);
  return choice;
}

void rc_grains_read(const rc_grain_sums *sums, const rc_grain_choice *choice, rc_reading *reading) {
  rc_curve_point *variance = reading->curves[RC_CURVE_VARIANCE];
  rc_curve_point *silence = reading->curves[RC_CURVE_SILENCE];
  rc_curve_point *spectrum = reading->curves[RC_CURVE_SPECTRUM];
  for (int i = 0; i < choice->levels; i++)
    variance[i] = (rc_curve_point){1 << i, sums->squares[i] / sums->samples[i], NAN};
  for (int i = 0; i < choice->silent_levels; i++)
    silence[i] = (rc_curve_point){1 << i, -log(sums->silent[i] / sums->samples[i]), NAN};
  for (int i = 0; i < choice->modes; i++)
    spectrum[i] = (rc_curve_point){i + 1, sums->mode_squares[i] / sums->mode_samples[i], NAN};
  reading->figures[RC_VARIANCE_EXPONENT] = rc_fit_power(variance, choice->levels, NULL);
  reading->figures[RC_SILENCE_EXPONENT] = rc_fit_power(silence, choice->silent_levels, NULL);
  reading->figures[RC_SPECTRUM_EXPONENT] = rc_fit_power(spectrum, choice->modes, NULL);
}
