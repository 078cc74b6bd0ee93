#include "criticality/recording_spec.h"

#include <string.h>

#include "fit/uncertainty.h"

const char *const rc_cluster_rule_names[] = {"leader", "components", NULL};

rc_recording_options rc_recording_default_options(void) {
  return (rc_recording_options){
      .clusters.threshold = 0.98, .event_threshold = 2, .resamples = 1000, .seed = 1};
}

/* The start of a name will do. */
static rc_status parse_measures(const char *list, unsigned *measures) {
  *measures = 0;
  do {
    list += strspn(list, ", ");
    const size_t length = strcspn(list, ", ");
    int measure = 0;
    while (measure < RC_MEASURES && strncmp(list, rc_measure_names[measure], length) != 0)
      measure++;
    RC_REQUIRE(length > 1 && measure < RC_MEASURES, RC_BAD_INPUT,
               "there is no measure '%.*s'; choose from clusters, avalanches, branching_ratio, "
               "coarse_graining, participation_ratio",
               (int)length, list);
    *measures |= 1u << measure;
    list += length;
  } while (*list);
  return RC_OK;
}

static rc_status parse_events(const char *text, rc_event_kind *kind) {
  for (*kind = 0; rc_event_kind_names[*kind]; ++*kind)
    if (!strcmp(text, rc_event_kind_names[*kind])) return RC_OK;
  return RC_FAIL(RC_BAD_INPUT, "events cannot be '%s'; choose from auto, counts, crossings", text);
}

rc_status rc_cluster_spec_check(const rc_cluster_spec *spec) {
  RC_REQUIRE(fabs(spec->threshold) <= 1, RC_BAD_INPUT, "the threshold must be from -1 to 1");
  RC_REQUIRE((unsigned)spec->rule <= RC_RULE_COMPONENTS, RC_BAD_INPUT, "there is no such rule");
  return RC_OK;
}

rc_status rc_recording_spec_of(const rc_recording_options *options, rc_recording_spec *spec) {
  *spec =
      (rc_recording_spec){.events = {.threshold = options->event_threshold, .bin = options->bin},
                          .signatures = {RC_ALL_MEASURES, .longest_lag = options->lags},
                          .clusters = options->clusters,
                          .window = options->window,
                          .resamples = options->resamples,
                          .seed = options->seed};
  RC_TRY(rc_cluster_spec_check(&spec->clusters));
  RC_REQUIRE(isfinite(options->event_threshold), RC_BAD_INPUT, "the event threshold is no number");
  RC_REQUIRE(options->lags == 0 || options->lags >= 2, RC_BAD_INPUT, "a regression needs two lags");
  RC_TRY(rc_resamples_check(options->resamples));
  if (options->only) RC_TRY(parse_measures(options->only, &spec->signatures.measures));
  RC_TRY(parse_events(options->events ?: "auto", &spec->events.kind));
  RC_TRY_IN(rc_fit_range_parse(options->range ?: "auto", &spec->fit_range), "range");
  RC_TRY_IN(rc_fit_range_parse(options->sizes ?: "auto", &spec->signatures.size_range), "sizes");
  RC_TRY_IN(rc_fit_range_parse(options->durations ?: "auto", &spec->signatures.duration_range),
            "durations");
  return RC_OK;
}
