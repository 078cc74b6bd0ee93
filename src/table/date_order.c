#include "table/date_order.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

void rc_date_order_add(rc_date_order *order, const char *date) {
  int count = 0, digits = 0;
  for (const char *at = date; *at; at++) digits += rc_is_digit(*at);
  if (digits < 4) return; /* a name, such as "site 12" */
  for (char *at = strpbrk(date, "0123456789"); at && count < RC_DATE_PARTS;
       at = strpbrk(at, "0123456789"), count++) {
    struct rc_date_part *part = &order->parts[count];
    const double value = (double)strtoull(at, &at, 10);
    const double step = count < order->count ? value - part->last : 0;
    part->distance += fabs(step);
    /* From 12 to 1, from 23 to 0 and from 99 to 00 are all steps forward. */
    const bool wraps = fabs(step) > 10 && fmin(value, part->last) <= 1;
    part->rises += wraps ? step < 0 : step > 0;
    part->falls += wraps ? step > 0 : step < 0;
    part->last = value;
  }
  order->count = count;
}

bool rc_dates_fall(const rc_date_order *order) {
  struct rc_date_part slowest = {.distance = INFINITY};
  for (const struct rc_date_part *part = order->parts; part < order->parts + RC_DATE_PARTS; part++)
    if (part->distance > 0 && part->distance < slowest.distance) slowest = *part;
  return slowest.falls > 2 * slowest.rises;
}
