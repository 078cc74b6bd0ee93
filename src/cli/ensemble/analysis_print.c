#include "cli/ensemble/analysis_print.h"

#include <math.h>
#include <string.h>

enum { LINE_WIDTH = 100 };

/* Returned by value, so that several can stand in one printf. */
typedef struct {
  char text[96];
} cell;

static cell number(double value, int decimals) {
  cell out = {"-"};
  if (isfinite(value))
    snprintf(out.text, sizeof out.text, fabs(value) < 1e12 ? "%.*f" : "%.*e", decimals, value);
  return out;
}

static cell interval(double value, double low, double high, int decimals) {
  cell out = number(value, decimals);
  if (isfinite(low))
    snprintf(out.text, sizeof out.text, "%.28s [%.28s, %.28s]", number(value, decimals).text,
             number(low, decimals).text, number(high, decimals).text);
  return out;
}

static cell estimate(rc_estimate value) {
  return interval(value.value, value.low, value.high, 3);
}

static cell range_of(double low, double high) {
  cell out;
  if (isinf(high))
    snprintf(out.text, sizeof out.text, "from size %.0f", low);
  else
    snprintf(out.text, sizeof out.text, "on [%.0f, %.0f]", low, high);
  return out;
}

void rc_print_wrapped(FILE *stream, const char *text, const char *indent) {
  while (*text) {
    size_t length = strcspn(text, "\n");
    const char *space = length > LINE_WIDTH ? memrchr(text, ' ', LINE_WIDTH) : NULL;
    if (space) length = space - text;
    fprintf(stream, "%s%.*s\n", indent, (int)length, text);
    text += length + (text[length] != 0);
  }
}

static void print_fits(FILE *stream, const rc_analysis *analysis, const char *indent) {
  static const char *const METHODS[] = {"ml", "ks", "ls"};
  const rc_fit *ml = &analysis->fits[RC_FIT_ML];
  fprintf(stream, "%sp(s) ~ s^gamma %s%s: %.0f of %.0f %s, %d resamples", indent,
          range_of(ml->s_min, ml->s_max).text, analysis->range[0] == 'a' ? " (automatic)" : "",
          ml->n, analysis->clusters, analysis->replicas ? "clusters" : "values",
          analysis->resamples);
  if (analysis->replicas >= 2) fprintf(stream, " of %d replicas", analysis->replicas);
  if (analysis->unusable_resamples) fprintf(stream, " (%d unusable)", analysis->unusable_resamples);
  fprintf(stream, "\n%s      %-26s %-8s %-9s %-7s p at n = %.0f%s\n", indent,
          "gamma [95% interval]", "KS", "distance", "p", analysis->small_sample,
          analysis->replicas >= 2 ? "  p over replicas" : "");
  for (int method = 0; method < RC_FIT_METHODS; method++) {
    const rc_fit *fit = &analysis->fits[method];
    fprintf(stream, "%s  %s  %-26s %-8s %-9s %-7s %s", indent, METHODS[method],
            estimate(fit->gamma).text, number(fit->ks_distance, 4).text,
            number(fit->distance, 4).text, number(fit->p_value, 3).text,
            number(fit->p_value_small, 3).text);
    if (method == RC_FIT_ML && analysis->replicas >= 2)
      fprintf(stream, "%14s", number(analysis->p_value_replicas, 3).text);
    fprintf(stream, "\n");
  }
}

static void print_rivals(FILE *stream, const rc_analysis *analysis, const char *indent) {
  static const char *const RIVALS[] = {"exponential", "log-normal", "cutoff"};
  if (isnan(analysis->rivals[0].log_likelihood_ratio)) return;
  fprintf(stream, "%sLog-likelihood over rivals:", indent);
  for (int law = 0; law < RC_RIVALS; law++) {
    const rc_rival *rival = &analysis->rivals[law];
    fprintf(stream, "%s %s %s", law ? "," : "", RIVALS[law],
            number(rival->log_likelihood_ratio, 1).text);
    if (!isnan(rival->p_value)) fprintf(stream, " (p %.3f)", rival->p_value);
  }
  fprintf(stream, "\n");
}

static void print_distance(FILE *stream, const char *name, rc_distance distance,
                           const char *indent) {
  fprintf(stream, "%s  %-16s %s", indent, name,
          interval(distance.value, distance.low, distance.high, 4).text);
  if (!isnan(distance.p_value))
    fprintf(stream, ", noise floor %.4f, p %.3f", distance.noise_floor, distance.p_value);
  fprintf(stream, "\n");
}

void rc_comparison_print(FILE *stream, const rc_comparison *comparison, const char *indent) {
  fprintf(stream, "%s  %-16s %s %s, a difference of %s\n", indent, "gamma (ml)",
          estimate(comparison->gamma).text, range_of(comparison->s_min, comparison->s_max).text,
          estimate(comparison->gamma_difference).text);
  print_distance(stream, "KS in that range", comparison->ks_in_range, indent);
  print_distance(stream, "KS, all sizes", comparison->ks, indent);
  print_distance(stream, "total variation", comparison->total_variation, indent);
}

void rc_analysis_print(FILE *stream, const rc_analysis *analysis, const char *indent) {
  if (analysis->conclusion != RC_NO_FIT) {
    print_fits(stream, analysis, indent);
    print_rivals(stream, analysis, indent);
  }
  rc_print_wrapped(stream, analysis->verdict, indent);
  rc_print_wrapped(stream, analysis->note, indent);
  for (rc_condition control = 0; control < RC_CONDITIONS; control++) {
    if (!analysis->has_control[control]) continue;
    fprintf(stream, "%sThe %s, against the %s:\n", indent, rc_conditions[control].title,
            rc_conditions[rc_conditions[control].baseline].title);
    rc_comparison_print(stream, &analysis->controls[control], indent);
  }
  rc_print_wrapped(stream, analysis->causes.text, indent);
}

void rc_scaling_print(FILE *stream, const rc_size_scaling *scaling, const char *indent) {
  if (scaling->points) fprintf(stream, "%s%8s  cutoff <s^3>/<s^2> [95%% interval]\n", indent, "N");
  for (int i = 0; i < scaling->points; i++)
    fprintf(stream, "%s%8.0f  %s\n", indent, scaling->nodes[i],
            interval(scaling->cutoff[i], scaling->cutoff_low[i], scaling->cutoff_high[i], 1).text);
  if (isfinite(scaling->cutoff_exponent.value))
    fprintf(stream, "%sCutoff ~ N^d: d = %s\n", indent, estimate(scaling->cutoff_exponent).text);
  if (isfinite(scaling->quality)) {
    fprintf(stream, "%sCollapse p(s) = s^gamma f(s / N^d) from size %.0f: gamma = %s, d = %s\n",
            indent, scaling->s_min, estimate(scaling->collapse_gamma).text,
            estimate(scaling->collapse_exponent).text);
    fprintf(stream, "%s  quality %s, against %s unscaled (near 1 if the curves coincide)\n", indent,
            number(scaling->quality, 1).text, number(scaling->unscaled_quality, 1).text);
  }
  rc_print_wrapped(stream, scaling->note, indent);
}
