/* Training a feed-forward delay equation as a classifier, through the scheme that will run it. */
#pragma once

#include "dde/feed.h"

typedef struct {
  int nodes, layers;
  int delays; /* drawn at random; 0 for all */
  rc_dde_activation activation, input_activation;
  rc_dde_timing timing; /* with 0 substeps, coarse ones are followed by finer ones */
  int epochs;           /* 0 chooses */
  int batch;
  double rate, decay; /* of AdamW */
  double noise;       /* on the inputs, in standard deviations */
  double validation;  /* the share of the examples that is held out */
  uint64_t seed;
} rc_dde_recipe;

/* Tuned for images; a table, whose every column may matter finely, gets no noise. */
rc_dde_recipe rc_dde_default_recipe(bool images);

typedef struct {
  int epoch, epochs, substeps;
  rc_dde_score training, validation;
} rc_dde_epoch;

typedef struct {
  int epoch_count;
  rc_dde_epoch *epochs;
  uint64_t examples;       /* their fingerprint, which is the caller's to fill */
  rc_dde_score validation; /* of the finished network, with its own timing */
} rc_dde_history;

void rc_dde_history_release(rc_dde_history *history);

/* Keeps the whole state of a training, as bytes, so that it can go on later to the same bits. */
typedef struct {
  void *context;
  /* Leaves `state` alone if there is none to go on from. */
  rc_status (*restore)(void *context, void *state, size_t bytes);
  bool (*is_due)(void *context); /* asked after each update */
  rc_status (*save)(void *context, const void *state, size_t bytes);
} rc_dde_keeper;

/* `progress`, unless NULL, is called after each epoch. The network takes inputs as they are in
 * `examples`: their standardisation ends up in its input weights. */
rc_status rc_dde_train(const rc_dde_recipe *recipe, const rc_examples *examples,
                       const rc_dde_keeper *keeper, void (*progress)(const rc_dde_epoch *epoch),
                       rc_dde_network *network, rc_dde_history *history);
