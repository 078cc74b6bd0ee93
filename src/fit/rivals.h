/* The laws that compete with the power law on its range, and the tests of their likelihood ratios.
 */
#pragma once

#include "fit/fit.h"
#include "fit/histogram.h"

typedef struct rc_contest rc_contest;

/* Fits the rivals to a sample whose `ml` exponent is `gamma`. The range must have three sizes. */
rc_status rc_contest_create(const rc_sample *sample, double gamma, rc_contest **contest);
void rc_contest_release(rc_contest **contest);

/* Counts one resample towards the p-values. */
void rc_contest_add(rc_contest *contest, const rc_sample *resample, double gamma, double widening);
rc_rival rc_contest_rival(const rc_contest *contest, rc_rival_law law);
