/* The short path of the table reader, for rows that are shaped like the model and raise no
 * question. It converts only the chosen cells, and copies none. */
#pragma once

#include "table/table_parts.h"

/* What each of the model's cells must be: a place among the chosen, or one of these. */
enum { RC_PLAIN_ANY = -1, RC_PLAIN_EMPTY = -2, RC_PLAIN_NUMBER = -3, RC_PLAIN_LABEL = -4 };

/* `roles` stays NULL if no row can be plain. `takes_all` if the user has chosen no columns. */
rc_status rc_plain_roles(const rc_table_layout *layout, const int *chosen, int count,
                         bool takes_all, int **roles);
/* False leaves the matter open, and `values` spoilt. With `mark` 0, the chosen cells have none. */
bool rc_plain_row_read(const rc_table_layout *layout, const int *roles, const rc_line *line,
                       char mark, double *values);
