#include "criticality/avalanches.h"

#include "base/memory.h"

/* Keeps a power of ten in the class that it starts, however its logarithm is rounded. */
static const double NUDGE = 1e-11;

double rc_class_start(int index) {
  return ceil(pow(10, (index - NUDGE) / RC_CLASSES_A_DECADE));
}

static int add_to_class(rc_class_sums *sums, double value) {
  const double logarithm = log(value);
  const int index = (int)fmin(logarithm * (RC_CLASSES_A_DECADE / M_LN10) + NUDGE, RC_CLASSES - 1);
  sums->count[index]++;
  sums->log_sum[index] += logarithm;
  return index;
}

/* Adds the profile's mean over each of RC_SHAPE_POINTS equal parts. Time is counted so that both a
 * bin and a part are whole. */
static void add_shape(const double *profile, int duration, double *shape) {
  const double share = 1.0 / duration;
  for (int bin = 0, part = 0, time = 0; bin < duration;) {
    const int bin_end = (bin + 1) * RC_SHAPE_POINTS, part_end = (part + 1) * duration;
    const int next = RC_MIN(bin_end, part_end);
    shape[part] += profile[bin] * (next - time) * share;
    time = next;
    bin += next == bin_end;
    part += next == part_end;
  }
}

static void add_step(double before, double after, rc_step_sums *octaves) {
  rc_step_sums *sums = &octaves[before < 0x1p31 ? ilogb(before) : RC_OCTAVES - 1];
  sums->count++;
  sums->events += before;
  sums->steps += after - before;
  sums->squares += (after - before) * (after - before);
}

void rc_avalanche_finder_add(rc_avalanche_finder *finder, double events, rc_avalanche_sums *sums) {
  if (events > 0) {
    if (finder->duration) add_step(finder->latest, events, sums->steps);
    finder->latest = events;
    if (finder->duration < RC_LONGEST_SHAPE) finder->profile[finder->duration] = events;
    finder->duration++;
    finder->size += events;
    return;
  }
  if (finder->duration && finder->after_silence) {
    add_to_class(&sums->sizes, finder->size);
    const int index = add_to_class(&sums->durations, (double)finder->duration);
    sums->size_by_duration[index] += finder->size;
    if (finder->duration <= RC_LONGEST_SHAPE)
      add_shape(finder->profile, (int)finder->duration, sums->shapes[index / RC_SHAPE_WIDTH]);
  }
  finder->after_silence = true;
  finder->duration = 0;
  finder->size = 0;
}
