/* Reading labelled examples. */
#pragma once

#include "dde/train.h"

bool rc_is_idx(const char *path);
rc_status rc_examples_read_idx(const char *images, const char *labels, rc_examples *examples);

/* `columns` is as in rc_table_read. `label` is the name or 1-based number of one of those; NULL
 * means the one named "label", or else the last. The others are the inputs. */
rc_status rc_examples_read_table(const char *path, const char *columns, const char *label,
                                 rc_examples *examples);

/* Refuses examples whose columns are named otherwise than those that the model was trained on. */
rc_status rc_examples_check_names(const rc_examples *examples, const char *model);
