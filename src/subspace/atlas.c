#include "subspace/atlas.h"

#include <cblas.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum { SAMPLES = 512, MOST_IN_CHART = 160, CENTRING_ROUNDS = 10 };

rc_status rc_atlas_create(const rc_kernels *kernels, int length, rc_atlas *atlas) {
  for (rc_chart *chart = atlas->charts; chart < atlas->charts + RC_CHARTS; chart++) {
    *chart = (rc_chart){.kernels = kernels, .length = length, .stripes = rc_stripes_for(length)};
    RC_ALLOCATE(chart->basis, rc_basis_size(chart->stripes));
  }
  RC_ALLOCATE(atlas->samples, (size_t)SAMPLES * (RC_PROBES + length));
  return RC_OK;
}

void rc_atlas_release(rc_atlas *atlas) {
  for (int i = 0; i < RC_CHARTS; i++) free(atlas->charts[i].basis);
  free(atlas->samples);
}

size_t rc_atlas_bytes(int length) {
  return sizeof(rc_atlas) + RC_CHARTS * rc_basis_size(rc_stripes_for(length)) * sizeof(rc_pairs) +
         (size_t)(RC_PROBES + length) * (SAMPLES + MOST_IN_CHART + RC_RANK) * sizeof(float);
}

static float *sample_at(const rc_atlas *atlas, int index) {
  return atlas->samples + (size_t)index * (RC_PROBES + atlas->charts->length);
}

void rc_atlas_note(rc_atlas *atlas, const double *x) {
  const int length = atlas->charts->length;
  float *sample = sample_at(atlas, atlas->noted++ % SAMPLES);
  rc_probe(length, x, sample);
  for (int i = 0; i < length; i++) sample[RC_PROBES + i] = (float)x[i];
  if (atlas->noted == 2 * SAMPLES) atlas->noted = SAMPLES;
}

static int region_of(const rc_atlas *atlas, const float *probed) {
  float scores[RC_CHARTS];
  memcpy(scores, atlas->lifts, sizeof scores);
  cblas_sgemv(CblasRowMajor, CblasNoTrans, RC_CHARTS, RC_PROBES, 1, *atlas->centres, RC_PROBES,
              probed, 1, 1, scores, 1);
  int best = 0;
  for (int i = 1; i < RC_CHARTS; i++) best = scores[i] > scores[best] ? i : best;
  return best;
}

/* A few rounds of k-means, from centres that are evenly spaced in time. */
static void find_regions(rc_atlas *atlas, int count, int *regions) {
  for (int k = 0; k < RC_CHARTS; k++)
    memcpy(atlas->centres[k], sample_at(atlas, k * count / RC_CHARTS), sizeof *atlas->centres);
  for (int round = 0;; round++) {
    int members[RC_CHARTS] = {0};
    for (int k = 0; k < RC_CHARTS; k++)
      atlas->lifts[k] = -cblas_sdot(RC_PROBES, atlas->centres[k], 1, atlas->centres[k], 1) / 2;
    for (int i = 0; i < count; i++) members[regions[i] = region_of(atlas, sample_at(atlas, i))]++;
    if (round == CENTRING_ROUNDS) return;
    memset(atlas->centres, 0, sizeof atlas->centres);
    for (int i = 0; i < count; i++)
      cblas_saxpy(RC_PROBES, 1 / (float)members[regions[i]], sample_at(atlas, i), 1,
                  atlas->centres[regions[i]], 1);
  }
}

rc_status rc_atlas_learn(rc_atlas *atlas) {
  const int count = RC_MIN(atlas->noted, SAMPLES), stride = RC_PROBES + atlas->charts->length;
  memset(atlas->fitted, 0, sizeof atlas->fitted);
  RC_AUTO float *members = NULL;
  RC_ALLOCATE(members, (size_t)MOST_IN_CHART * stride);
  int regions[SAMPLES];
  find_regions(atlas, count, regions);
  for (int k = 0; k < RC_CHARTS; k++) {
    int taken = 0;
    for (int i = 0; i < count && taken < MOST_IN_CHART; i++)
      if (regions[i] == k)
        cblas_scopy(stride, sample_at(atlas, i), 1, members + (size_t)taken++ * stride, 1);
    RC_TRY(rc_chart_fit(&atlas->charts[k], taken, members, &atlas->fitted[k]));
  }
  return RC_OK;
}

int rc_atlas_split(const rc_atlas *atlas, const double *x, rc_coordinates *c, double *e) {
  if (!memchr(atlas->fitted, true, sizeof atlas->fitted)) return -1;
  float probed[RC_PROBES];
  rc_probe(atlas->charts->length, x, probed);
  const int k = region_of(atlas, probed);
  return atlas->fitted[k] && rc_chart_split(&atlas->charts[k], x, probed, c, e) ? k : -1;
}
