/* Whether dates rise or fall, in whatever order their parts are written: the number in them that
 * moves least is the slowest, and tells. */
#pragma once

#include <stdbool.h>

enum { RC_DATE_PARTS = 6 };

/* Starts zeroed. */
typedef struct {
  int count;
  struct rc_date_part {
    double last, distance;
    int rises, falls;
  } parts[RC_DATE_PARTS];
} rc_date_order;

void rc_date_order_add(rc_date_order *order, const char *date);
bool rc_dates_fall(const rc_date_order *order);
