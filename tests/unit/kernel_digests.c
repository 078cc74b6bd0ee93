/* Prints a digest of what each function of each kernel makes of the same inputs. It needs no
 * library, so that it can be compiled for another processor and run in an emulator. */
#include <stdio.h>
#include <string.h>

#include "kernels/kernel.h"
#include "kernels/kernel_table.h"

enum { TILES = 5, NODES = TILES * RC_TILE, ODD = NODES - 3, COUNT = RC_DRAW_AREA };

static uint32_t words[COUNT], low_words[COUNT];
static double values[COUNT];

static void show(const char *name, const void *bytes, size_t count) {
  uint64_t digest = 14695981039346656037U;
  for (size_t i = 0; i < count; i++)
    digest = (digest ^ ((const uint8_t *)bytes)[i]) * 1099511628211U;
  printf("%s %s %016llx\n", rc_kernels_chosen()->name, name, (unsigned long long)digest);
}
#define SHOW(array) show(#array, array, sizeof(array))

static void show_step(const rc_kernels *kernels) {
  double activation[ODD], state[ODD], features[ODD], rounded_features[ODD];
  for (int i = 0; i < ODD; i++) activation[i] = values[i] * i, state[i] = values[ODD + i];
  kernels->update(&(rc_update){ODD, 3, 0.7, 0.3, 0.85, values + 200, values + 500}, values,
                  activation, state);
  kernels->features(ODD, state, features);
  kernels->round_features(ODD, features, rounded_features);
  float floats[ODD];
  kernels->round_to_floats(ODD, features, floats);
  const double readout[] = {kernels->readout(ODD, values, state)};
  SHOW(activation), SHOW(state), SHOW(features), SHOW(rounded_features), SHOW(floats),
      SHOW(readout);
}

/* The last stripe times x, less the kernel's own constant. */
static void show_tiles(const rc_kernels *kernels, const int8_t *weights, bool narrow,
                       bool mirrored) {
  static rc_tile_state state[TILES];
  static rc_tile_sums column_sums[TILES];
  double x[2][NODES] = {0}, y[2][NODES] = {0}, tiles[NODES];
  kernels->round_state(NODES, values, x[1]);
  for (int i = 0; narrow && i < NODES; i++) x[1][i] = (int)(values[i] * RC_NARROW_LIMIT);
  for (int i = 0; i < 2; i++) {
    kernels->tiles_prepare(TILES, x[i], narrow, state);
    kernels->tiles_multiply(&(rc_tile_block){.weights = weights,
                                             .start = (size_t[]){0, TILES},
                                             .stripes = 1,
                                             .step = i ? -1 : 1,
                                             .narrow = narrow,
                                             .column_state = state,
                                             .row_state = state + TILES - 1,
                                             .column_sums = mirrored ? column_sums : NULL},
                            y[i] + NODES - RC_TILE);
    kernels->tiles_collect(TILES, narrow, column_sums, y[i]);
  }
  for (int i = 0; i < NODES; i++) tiles[i] = y[1][i] - y[0][i];
  SHOW(tiles);
}

static void show_masked(const rc_kernels *kernels) {
  double masked_rows[RC_MASK_ROWS][RC_MASK_COLUMNS], masked_columns[NODES];
  kernels->start_sums(NODES, values, values + 100, values + 200, masked_columns);
  kernels->masked_multiply(&(rc_masked_run){words, NODES / RC_MASK_COLUMNS, values + 300, values,
                                            values + 8, masked_columns},
                           masked_rows);
  SHOW(masked_rows), SHOW(masked_columns);
}

static void show_pairs(const rc_kernels *kernels) {
  static rc_pairs pairs[1024];
  for (int i = 0; i < 1024 * 2 * RC_TILE; i++)
    pairs[i / (2 * RC_TILE)].halves[i / 2 % RC_TILE][i % 2] =
        (int16_t)(values[i % (COUNT - 3)] * 4000);
  double combined[NODES];
  bool narrow[RC_LAYERS + 1];
  for (int i = 0; i <= RC_LAYERS; i++)
    narrow[i] = kernels->pairs_combine(TILES, i ?: 1, pairs, pairs[500].words, -i,
                                       i ? combined : values, combined);
  SHOW(combined), SHOW(narrow);
}

static void show_rows(const rc_kernels *kernels) {
  float floats[RC_ROW_BLOCK * NODES];
  kernels->round_to_floats(RC_ROW_BLOCK * NODES, values, floats);
  double products[RC_ROW_BLOCK * RC_ROW_VECTORS], vectors[RC_ROW_VECTORS * NODES];
  memcpy(vectors, values + 1000, sizeof vectors);
  kernels->rows_multiply((rc_row_block){floats, NODES}, vectors, products);
  kernels->rows_combine((rc_row_block){floats, NODES}, products, vectors);
  SHOW(products), SHOW(vectors);
}

static void show_kernel(const rc_kernels *kernels) {
  static _Alignas(64) int8_t int8_weights[COUNT];
  kernels->draw_words(&(rc_random){.key = {1, 2}}, words);
  kernels->draw_words(&(rc_random){.key = {3, 4}}, low_words);
  kernels->words_to_int8(words, 0.7, int8_weights);
  kernels->words_to_float64(words, low_words, 0.9, values);
  SHOW(words), SHOW(int8_weights), SHOW(values);
  show_step(kernels);
  for (int i = 0; i < 4; i++)
    show_tiles(kernels, int8_weights + RC_TILES_AHEAD * RC_TILE_AREA, i / 2, i % 2);
  show_masked(kernels);
  show_pairs(kernels);
  show_rows(kernels);
}

int main(void) {
  for (int i = 0; rc_kernel_listed(i); i++)
    if (rc_kernel_choose(rc_kernel_listed(i)) == RC_OK) show_kernel(rc_kernels_chosen());
}
