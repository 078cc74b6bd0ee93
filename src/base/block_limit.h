/* ScaLAPACK counts the elements that one member holds in 32 bits. */
#pragma once

#include "base/status.h"

/* The smallest group, of at least `group_size` members, that can divide a matrix of this shape by
 * columns. A group of one always can, since it uses BLAS. 0 if none can. */
int rc_group_size_for(int rows, int columns, int group_size);

/* Refuses a group that is smaller than `needed`, from the call above. */
rc_status rc_require_group_size(int group_size, int needed);
