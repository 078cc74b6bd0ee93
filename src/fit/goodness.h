/* Is a sample as close to its fitted law as that law's own samples are? */
#pragma once

#include "fit/estimators.h"
#include "fit/population.h"

/* The data with its fits, and how to resample it. */
typedef struct {
  rc_population *population;
  rc_sample sample;
  rc_exponents exponents;
  bool range_was_chosen;
  rc_exponents tested; /* the fits whose distances are tested: those on the closest range */
  int resamples;
  uint64_t seed;
} rc_fitted_data;

typedef struct {
  double p_value[RC_FIT_METHODS], p_value_small[RC_FIT_METHODS];
  double p_value_replicas;
  /* The law's samples have so many more distinct sizes than the data that none was drawn. */
  bool law_is_too_broad;
} rc_goodness;

rc_status rc_test_goodness(const rc_fitted_data *data, rc_goodness *goodness);
