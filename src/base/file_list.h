/* Files are listed with commas, and their names may hold commas too. What exists decides. */
#pragma once

#include <limits.h>

#include "base/status.h"

/* Takes the first file off `list`, which becomes NULL after the last. A relative name starts from
 * `folder`, which is absolute. A text in which no file is found is one name. */
rc_status rc_next_file(const char **list, const char *folder, char path[PATH_MAX]);
