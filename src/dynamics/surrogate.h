/* A signal with the spectra and cross-spectra of another, and random phases (Prichard and Theiler
 * 1994). */
#pragma once

#include <stddef.h>

#include "base/random.h"
#include "base/status.h"

/* `signal` is rows x dimension, and `surrogate` steps x dimension. It repeats after about 7/8 of
 * the rows. */
rc_status rc_surrogate_draw(const double *signal, int rows, int dimension, rc_random random,
                            int steps, double *surrogate);
size_t rc_surrogate_bytes(int rows);
