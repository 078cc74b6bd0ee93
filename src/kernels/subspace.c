#include "kernels/subspace.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

enum { RANK = RC_RANK, PROBE_RUN = 8 /* neighbours, which share a cache line */ };
enum { MOST_PROBES = 512, STRIPES_AT_ONCE = 16, HELD_OUT = RC_SUBSPACE_SAMPLES / 8 };

static int stripes_of(int length) {
  return (length + RC_TILE - 1) / RC_TILE;
}

rc_status rc_subspace_create(const rc_kernels *kernels, int length, int probes,
                             rc_subspace *subspace) {
  *subspace = (rc_subspace){.kernels = kernels,
                            .length = length,
                            .stripes = stripes_of(length),
                            .probes = RC_MIN(probes, MOST_PROBES)};
  RC_ALLOCATE(subspace->samples, (size_t)RC_SUBSPACE_SAMPLES * length);
  RC_ALLOCATE(subspace->basis, (subspace->stripes + 1) * RANK / 2);
  RC_ALLOCATE(subspace->projection, probes * RANK);
  return RC_OK;
}

void rc_subspace_release(rc_subspace *subspace) {
  free(subspace->samples);
  free(subspace->basis);
  free(subspace->projection);
  *subspace = (rc_subspace){0};
}

size_t rc_subspace_bytes(int length, int probes) {
  return (size_t)(length + probes) * (RC_SUBSPACE_SAMPLES + 2 * RANK) * sizeof(float);
}

static int probe_at(const rc_subspace *subspace, int probe) {
  const int first =
      probe / PROBE_RUN * (subspace->length / PROBE_RUN) / (subspace->probes / PROBE_RUN);
  return first * PROBE_RUN + probe % PROBE_RUN;
}

void rc_subspace_note(rc_subspace *subspace, const double *x) {
  const int length = subspace->length;
  float *sample = subspace->samples + (size_t)(subspace->noted++ % RC_SUBSPACE_SAMPLES) * length;
  for (int i = 0; i < length; i++) sample[i] = (float)x[i];
  if (subspace->noted == 2 * RC_SUBSPACE_SAMPLES) subspace->noted = RC_SUBSPACE_SAMPLES;
}

static void orthonormalise(int rows, float *columns) {
  float reflectors[RANK], work[RANK * RANK];
  LAPACKE_sgeqrf_work(LAPACK_COL_MAJOR, rows, RANK, columns, rows, reflectors, work,
                      RC_COUNT(work));
  LAPACKE_sorgqr_work(LAPACK_COL_MAJOR, rows, RANK, RANK, columns, rows, reflectors, work,
                      RC_COUNT(work));
}

static int held_out_at(const rc_subspace *subspace, int i) {
  return (subspace->noted - 1 - i) % RC_SUBSPACE_SAMPLES;
}

/* Orthonormal mixtures of the samples, near their principal components: one round of subspace
 * iteration, on the probes alone. Its first half leaves out the newest samples, which test it. */
static rc_status find_mixtures(const rc_subspace *subspace, int count, int reach, float *mixtures,
                               bool *found) {
  const int probes = subspace->probes;
  RC_AUTO float *probed = NULL, *shapes = NULL;
  RC_ALLOCATE(probed, probes * count);
  RC_ALLOCATE(shapes, probes * RANK);
  for (int p = 0; p < probes; p += PROBE_RUN)
    LAPACKE_slacpy_work(LAPACK_COL_MAJOR, 'A', PROBE_RUN, count,
                        subspace->samples + probe_at(subspace, p), subspace->length, probed + p,
                        probes);
  for (int k = 0; k < RANK; k++) {
    cblas_scopy(count, probed + k * probes / RANK + k % 2, probes, mixtures + k * count, 1);
    for (int i = 0; i < HELD_OUT; i++) mixtures[k * count + held_out_at(subspace, i)] = 0;
  }
  orthonormalise(count, mixtures);
  cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, probes, RANK, count, 1, probed, probes,
              mixtures, count, 0, shapes, probes);
  orthonormalise(probes, shapes);
  cblas_sgemm(CblasColMajor, CblasTrans, CblasNoTrans, count, RANK, probes, 1, probed, probes,
              shapes, probes, 0, mixtures, count);
  int near = 0;
  for (int i = 0; i < HELD_OUT; i++) {
    float *residual = probed + held_out_at(subspace, i) * probes;
    cblas_sgemv(CblasColMajor, CblasNoTrans, probes, RANK, -1, shapes, probes,
                mixtures + held_out_at(subspace, i), count, 1, residual, 1);
    /* The entries that are no probes will be up to twice as far off. */
    near += 2 * fabsf(residual[cblas_isamax(probes, residual, 1)]) < (float)reach;
  }
  *found = 4 * near >= 3 * HELD_OUT;
  if (*found) orthonormalise(count, mixtures);
  return RC_OK;
}

/* Rounding V errs in proportion to c, and rounding c in proportion to V. So each gets the square
 * root of the component's amplitude. */
static rc_status round_basis(rc_subspace *subspace, int count, const float *mixtures) {
  const int length = subspace->length;
  RC_AUTO float *components = NULL;
  RC_ALLOCATE(components, (size_t)length * RANK);
  cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, length, RANK, count,
              1 / sqrtf((float)count), subspace->samples, length, mixtures, count, 0, components,
              length);
  for (int k = 0; k < RANK; k++) {
    const float *component = components + (size_t)k * length;
    const double amplitude = cblas_snrm2(length, component, 1) / sqrt(length);
    const double peak = fabsf(component[cblas_isamax(length, component, 1)]);
    const double unit = fmax(sqrt(amplitude + 1), peak / RC_BASIS_LIMIT);
    for (int i = 0; i < length; i++)
      *rc_basis_entry(subspace->basis, i, k) = (int16_t)lrint(component[i] / unit);
  }
  return RC_OK;
}

/* Least squares on the probes. The ridge of 1 is for vectors that were rounded to nothing. */
static rc_status find_projection(rc_subspace *subspace, bool *found) {
  const int probes = subspace->probes;
  RC_AUTO double *rows = NULL;
  RC_ALLOCATE(rows, (probes + RANK) * RANK);
  double *normal = rows + probes * RANK;
  for (int p = 0; p < probes; p++)
    for (int k = 0; k < RANK; k++)
      rows[p * RANK + k] = *rc_basis_entry(subspace->basis, probe_at(subspace, p), k);
  for (int k = 0; k < RANK; k++) normal[k * RANK + k] = 1;
  cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, RANK, probes, 1, rows, RANK, 1, normal,
              RANK);
  *found = !LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'L', RANK, probes, normal, RANK, rows, RANK);
  for (int i = 0; i < probes * RANK; i++) subspace->projection[i] = (float)rows[i];
  return RC_OK;
}

rc_status rc_subspace_learn(rc_subspace *subspace, int reach, bool *found) {
  const int count = RC_MIN(subspace->noted, RC_SUBSPACE_SAMPLES);
  *found = false;
  if (count <= RANK + HELD_OUT) return RC_OK;
  RC_AUTO float *mixtures = NULL;
  RC_ALLOCATE(mixtures, count * RANK);
  RC_TRY(find_mixtures(subspace, count, reach, mixtures, found));
  if (!*found) return RC_OK;
  RC_TRY(round_basis(subspace, count, mixtures));
  return find_projection(subspace, found);
}

static bool find_coordinates(const rc_subspace *subspace, const double *x, rc_coordinates *c) {
  float probed[MOST_PROBES], exact[RANK], total = RANK;
  for (int p = 0; p < subspace->probes; p += PROBE_RUN) {
    const double *run = x + probe_at(subspace, p);
    for (int i = 0; i < PROBE_RUN; i++) probed[p + i] = (float)run[i];
  }
  subspace->kernels->project(subspace->probes, subspace->projection, probed, exact);
  for (int k = 0; k < RANK; k++) {
    if (!(fabsf(exact[k]) < RC_NARROW_LIMIT)) return false;
    c->each[k] = (int16_t)lrintf(exact[k]);
    total += fabsf(exact[k]);
  }
  return total < (float)(INT32_MAX / RC_BASIS_LIMIT);
}

bool rc_subspace_split(const rc_subspace *subspace, const double *x, rc_coordinates *c, double *e) {
  const rc_kernels *kernels = subspace->kernels;
  if (!find_coordinates(subspace, x, c)) return false;
  for (int first = 0; first < subspace->stripes; first += STRIPES_AT_ONCE) {
    const int stripes = RC_MIN(STRIPES_AT_ONCE, subspace->stripes - first), top = first * RC_TILE;
    kernels->pairs_combine(stripes, subspace->basis + first * RANK / 2, c->pairs, -1, x + top,
                           e + top);
    if (!kernels->is_narrow(stripes * RC_TILE, e + top)) return false;
  }
  return true;
}
