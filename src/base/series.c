#include "rc/series.h"

#include <stdlib.h>

void rc_table_release(rc_table *table) {
  for (int column = 0; table->names && column < table->columns; column++)
    free(table->names[column]);
  free(table->names);
  free(table->values);
  *table = (rc_table){0};
}
