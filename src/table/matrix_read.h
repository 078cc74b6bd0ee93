/* Reads a user's matrix: a square table, or a list of links. docs/networks.md gives the rules. */
#pragma once

#include "matrix/own_matrix.h"

/* `symmetric` says what a list that names each pair once means; NULL if the user has not said.
 * Fills all of `matrix`, which is to be released even after a failure. */
rc_status rc_matrix_read(const char *path, const bool *symmetric, rc_own_matrix *matrix);
