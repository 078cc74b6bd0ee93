#include "subspace/chart.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>

#include "base/memory.h"

enum { RANK = RC_RANK, PROBES = RC_PROBES, PROBE_RUN = 8 /* neighbours, in one cache line */ };
/* Where the weakest component is stronger than this, most new states leave too large a residual. */
enum { HOPELESS_AMPLITUDE = 2000 };

static int probe_at(int length, int probe) {
  return probe / PROBE_RUN * (length / PROBE_RUN) / (PROBES / PROBE_RUN) * PROBE_RUN +
         probe % PROBE_RUN;
}

void rc_probe(int length, const double *x, float probed[RC_PROBES]) {
  for (int p = 0; p < PROBES; p += PROBE_RUN) {
    const double *run = x + probe_at(length, p);
    for (int i = 0; i < PROBE_RUN; i++) probed[p + i] = (float)run[i];
  }
}

/* Returns the length of what the last column added to the others. */
static float orthonormalise(int rows, float *columns) {
  float reflectors[RANK], work[RANK * RANK];
  LAPACKE_sgeqrf_work(LAPACK_COL_MAJOR, rows, RANK, columns, rows, reflectors, work,
                      RC_COUNT(work));
  const float last = fabsf(columns[(RANK - 1) * (rows + 1)]);
  LAPACKE_sorgqr_work(LAPACK_COL_MAJOR, rows, RANK, RANK, columns, rows, reflectors, work,
                      RC_COUNT(work));
  return last;
}

/* Orthonormal mixtures of the samples, near their principal components: one round of subspace
 * iteration, on the probes alone. Returns the amplitude of the last. */
static float find_mixtures(int count, const float *samples, int stride, float *mixtures) {
  float shapes[PROBES * RANK];
  for (int k = 0; k < RANK; k++)
    cblas_scopy(count, samples + k * PROBES / RANK, stride, mixtures + k * count, 1);
  orthonormalise(count, mixtures);
  cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, PROBES, RANK, count, 1, samples, stride,
              mixtures, count, 0, shapes, PROBES);
  orthonormalise(PROBES, shapes);
  cblas_sgemm(CblasColMajor, CblasTrans, CblasNoTrans, count, RANK, PROBES, 1, samples, stride,
              shapes, PROBES, 0, mixtures, count);
  return orthonormalise(count, mixtures) / sqrtf((float)count * PROBES);
}

/* Rounding V errs in proportion to c, and rounding c in proportion to V. So each gets the square
 * root of the component's amplitude. */
static void round_basis(rc_chart *chart, const float *components) {
  const int length = chart->length;
  for (int k = 0; k < RANK; k++) {
    const float *component = components + (size_t)k * length;
    const float amplitude = sqrtf(cblas_sdot(length, component, 1, component, 1) / (float)length);
    const float peak = fabsf(component[cblas_isamax(length, component, 1)]);
    const float scale = 1 / fmaxf(sqrtf(amplitude + 1), peak / RC_BASIS_LIMIT);
    for (int i = 0; i < length; i++)
      *rc_basis_entry(chart->basis, chart->stripes, i, k) = (int16_t)lrintf(component[i] * scale);
  }
}

/* Least squares on the probes. The ridge of 1 is for vectors that were rounded to nothing. */
static bool find_projection(rc_chart *chart) {
  double rows[PROBES * RANK], normal[RANK * RANK] = {0};
  for (int p = 0; p < PROBES; p++)
    for (int k = 0; k < RANK; k++)
      rows[p * RANK + k] =
          *rc_basis_entry(chart->basis, chart->stripes, probe_at(chart->length, p), k);
  for (int k = 0; k < RANK; k++) normal[k * RANK + k] = 1;
  cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, RANK, PROBES, 1, rows, RANK, 1, normal,
              RANK);
  if (LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'L', RANK, PROBES, normal, RANK, rows, RANK))
    return false;
  for (int i = 0; i < PROBES * RANK; i++)
    chart->projection[i % RANK * PROBES + i / RANK] = (float)rows[i];
  return true;
}

rc_status rc_chart_fit(rc_chart *chart, int count, const float *samples, bool *found) {
  const int length = chart->length, stride = PROBES + length;
  *found = false;
  if (count <= RANK) return RC_OK;
  RC_AUTO float *mixtures = NULL, *components = NULL;
  RC_ALLOCATE(mixtures, count * RANK);
  if (find_mixtures(count, samples, stride, mixtures) > HOPELESS_AMPLITUDE) return RC_OK;
  RC_ALLOCATE(components, (size_t)length * RANK);
  cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, length, RANK, count,
              1 / sqrtf((float)count), samples + PROBES, stride, mixtures, count, 0, components,
              length);
  round_basis(chart, components);
  *found = find_projection(chart);
  return RC_OK;
}

static bool find_coordinates(const rc_chart *chart, const float *probed, rc_coordinates *c) {
  float exact[RANK] = {0}, total = RANK;
  cblas_sgemv(CblasRowMajor, CblasNoTrans, RANK, PROBES, 1, chart->projection, PROBES, probed, 1, 1,
              exact, 1);
  for (int k = 0; k < RANK; k++) {
    if (!(fabsf(exact[k]) < RC_NARROW_LIMIT)) return false;
    c->each[k] = (int16_t)lrintf(exact[k]);
    total += fabsf(exact[k]);
  }
  return total < (float)(INT32_MAX / RC_BASIS_LIMIT);
}

static bool set_strays_apart(const rc_chart *chart, rc_coordinates *c, double *e) {
  for (int i = 0, length = chart->length; i < length; i++) {
    if (fabs(e[i]) <= RC_NARROW_LIMIT) continue;
    if (c->stray_count == chart->kernels->most_strays) return false;
    c->strays[c->stray_count].node = i;
    c->strays[c->stray_count++].value = e[i];
    e[i] = 0;
  }
  return true;
}

bool rc_chart_split(const rc_chart *chart, const double *x, const float probed[RC_PROBES],
                    rc_coordinates *c, double *e) {
  if (!find_coordinates(chart, probed, c)) return false;
  c->stray_count = 0;
  for (int layer = 0; layer < RC_LAYERS; layer++, x = e) {
    c->layers = layer + 1;
    if (chart->kernels->pairs_combine(chart->stripes, 1,
                                      rc_basis_layer(chart->basis, chart->stripes, layer),
                                      c->pairs + layer * RC_LAYER / 2, -1, x, e))
      return true;
  }
  return set_strays_apart(chart, c, e);
}
