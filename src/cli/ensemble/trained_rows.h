/* Recognises training rows in an input by their values, whatever the file's name or its first row.
 */
#pragma once

#include <stdbool.h>

#include "base/series.h"

/* Sets `marks` for the rows of `input` that repeat a stretch of `series` and fall on its first
 * `count` rows. The series may have further columns. */
void rc_mark_trained_rows(const rc_table *series, int count, const rc_table *input, bool *marks);
