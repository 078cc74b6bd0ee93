#include "fit/causes.h"

#include <math.h>
#include <stdio.h>

#include "base/text.h"

/* A large ensemble makes any difference significant, so whole intervals are held against these. */
static const double GAMMA_MARGIN = 0.1, KS_MARGIN = 0.05;

typedef enum { UNTESTED, UNDECIDED, SMALL, SOME, LARGE } effect;

static const struct {
  const char *name, *sentence;
} EFFECTS[] = {[UNTESTED] = {"untested", "not tested"},
               [UNDECIDED] = {"undecided", "undecided"},
               [SMALL] = {"small", "little or no effect on p(s)"},
               [SOME] = {"some", "an effect on p(s), which may be small"},
               [LARGE] = {"large", "a clear effect on p(s)"}};

static const struct {
  const char *subject, *change;
} CAUSES[RC_CONDITIONS] = {[RC_DRIVEN] = {"Training", "Without it,"},
                           [RC_UNLINKED] = {"The links", "Without them, the untrained"},
                           [RC_SURROGATE] = {"The attractor", "With random phases, the untrained"}};

static effect effect_of(const rc_comparison *control) {
  const rc_estimate gamma = control->gamma_difference;
  const rc_distance all = control->ks, ranged = control->ks_in_range;
  const double least_gamma = fmax(gamma.low, -gamma.high), least_ks = fmax(all.low, ranged.low);
  if (least_gamma > GAMMA_MARGIN || least_ks > KS_MARGIN) return LARGE;
  if (all.high == 0 || (gamma.low > -GAMMA_MARGIN && gamma.high < GAMMA_MARGIN &&
                        all.high < KS_MARGIN && ranged.high < KS_MARGIN))
    return SMALL;
  return least_gamma > 0 || least_ks > 0 ? SOME : UNDECIDED;
}

#define SAY(...) rc_append(causes->text, sizeof causes->text, "", __VA_ARGS__)

static void say_sizes(const rc_comparison *control, rc_causes *causes) {
  const rc_estimate gamma = control->gamma_difference;
  /* The one that is shown to be larger, on which the effect was judged; else the larger. */
  const bool shown = control->ks_in_range.low > 0 || control->ks.low > 0;
  const bool ranged = shown ? control->ks_in_range.low > control->ks.low
                            : control->ks_in_range.value > control->ks.value;
  const rc_distance ks = ranged ? control->ks_in_range : control->ks;
  SAY(" p(s) moves by a KS distance of %.3f", ks.value);
  if (isfinite(ks.low)) SAY(" [%.3f, %.3f]", ks.low, ks.high);
  SAY(ranged ? " in the fitted range" : " over all sizes");
  if (isfinite(gamma.value)) SAY(", and gamma by %+.3f", gamma.value);
  if (isfinite(gamma.low)) SAY(" [%+.3f, %+.3f]", gamma.low, gamma.high);
  SAY(".");
}

void rc_weigh_causes(rc_analysis *analysis) {
  rc_causes *causes = &analysis->causes;
  *causes = (rc_causes){0};
  analysis->has_causes = analysis->has_control[RC_DRIVEN];
  if (!analysis->has_causes) return;
  for (rc_condition which = RC_TRAINED + 1; which < RC_CONDITIONS; which++) {
    const rc_comparison *control = &analysis->controls[which];
    /* One replica's clusters are not independent, so their intervals decide nothing. */
    const effect found = !analysis->has_control[which] ? UNTESTED
                         : analysis->replicas < 2      ? UNDECIDED
                                                       : effect_of(control);
    snprintf(causes->effect[which], sizeof causes->effect[which], "%s", EFFECTS[found].name);
    SAY("%s: %s.", CAUSES[which].subject, EFFECTS[found].sentence);
    if (found != UNTESTED && isfinite(control->ks.value)) {
      SAY(" %s", CAUSES[which].change);
      say_sizes(control, causes);
    }
    SAY("\n");
  }
  SAY("A clear effect is one shown to exceed %g in KS distance or %g in gamma. None is by itself a "
      "sign of criticality.",
      KS_MARGIN, GAMMA_MARGIN);
}
