/* The lines that several commands print. */
#include <stdio.h>

#include "base/text.h"
#include "cli/dde/commands.h"

rc_status rc_dde_print_network(const rc_dde_network *network) {
  enum { LISTED = 12 };
  RC_AUTO int32_t *steps = NULL;
  int count;
  RC_TRY(rc_dde_heaviest_delays(network, 2 * network->nodes, &steps, &count));
  long long links = 0;
  for (int l = 0; l < network->layers; l++)
    links += rc_modulation_entries(&network->modulations[l]);
  printf("network    %s, f = %s; nodes %d", rc_dde_regime_names[network->regime],
         rc_dde_activation_names[network->activation], network->nodes);
  if (network->regime == RC_DDE_FEED_FORWARD) printf(", layers %d", network->layers);
  printf(", links %lld, inputs %d, outputs %d\ndelays     %d", links, network->inputs,
         network->outputs, count);
  if (count > LISTED) printf(", from %d to %d", steps[0], steps[count - 1]);
  for (int d = 0; count <= LISTED && d < count; d++) printf("%s %d", d ? "," : ":", steps[d]);
  printf("%s\n", count ? " times theta" : "");
  return RC_OK;
}

void rc_dde_print_scheme(const rc_dde_timing *timing) {
  printf("scheme     %s, alpha = %g, theta = %g", rc_dde_scheme_names[timing->scheme],
         timing->alpha, timing->theta);
  if (timing->scheme == RC_DDE_CONTINUOUS || timing->scheme == RC_DDE_RAMP)
    printf(", substeps %d", rc_dde_substeps(timing));
  printf("\n");
}

void rc_dde_print_row(int count, const double *values) {
  char text[RC_NUMBER_TEXT];
  for (int i = 0; i < count; i++) {
    if (i) putchar_unlocked(',');
    if (values[i] == 0) /* most cells of a waveform */
      putchar_unlocked('0');
    else
      fputs(rc_format_real(values[i], text), stdout);
  }
  putchar_unlocked('\n');
}
