/* The lines that several commands print. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "cli/dde/commands.h"

static void print_loop(const rc_dde_network *network) {
  rc_dde_loop_taps taps;
  if (network->loop == RC_DDE_HELD) {
    if (rc_dde_require_loop(network) != RC_OK) return;
    bool squares = false;
    for (int i = 0; i < network->nodes; i++) squares |= network->squared[i];
    printf("loop       held: no more delays; output masks %d, sample-and-holds %d, squarers %d\n",
           network->outputs, network->outputs, squares);
  } else if (rc_dde_count_loop_taps(network, &taps) == RC_OK) {
    printf("loop       through taps: delay lines %d, modulations %d linear and %d squared; "
           "--loop held needs no more than the open loop\n",
           taps.delays, taps.linear, taps.squared);
  }
}

/* What a reservoir needs beside the delays of its matrix. */
static void print_hardware(const rc_dde_network *network, const int32_t *steps, int count) {
  const int32_t cycle = network->nodes;
  const bool leaks = network->leak < 1;
  const bool own_line = leaks && !bsearch(&cycle, steps, count, sizeof cycle, rc_compare_delays);
  printf("hardware   delay lines %d, modulations %d, input masks %d", count + own_line, count,
         network->inputs);
  if (leaks) printf(", and the leak's fixed tap on delay %d", cycle);
  printf("\n");
  print_loop(network);
}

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
  if (network->regime == RC_DDE_RESERVOIR) print_hardware(network, steps, count);
  return RC_OK;
}

void rc_dde_print_scheme(const rc_dde_timing *timing) {
  printf("scheme     %s, alpha = %g, theta = %g", rc_dde_scheme_names[timing->scheme],
         timing->alpha, timing->theta);
  if (timing->scheme == RC_DDE_CONTINUOUS || timing->scheme == RC_DDE_RAMP)
    printf(", substeps %d", rc_dde_substeps(timing));
  if (timing->scheme == RC_DDE_RAMP) printf("; it needs a gate, and one more delay of theta / 2");
  printf("\n");
}

void rc_dde_print_readout(const rc_dde_loaded *loaded) {
  if (!loaded->origin.refitted) return;
  const rc_dde_timing *fitted = &loaded->stored, *run = &loaded->network.timing;
  const double slot = fitted->alpha * fitted->theta;
  if (rc_dde_is_exact(fitted->scheme)) {
    printf("readout    refitted to the reservoir on these delays\n");
    return;
  }
  const bool same = run->scheme == fitted->scheme && loaded->network.loop == RC_DDE_HELD &&
                    fabs(run->alpha * run->theta - slot) < 1e-9 * slot;
  printf("readout    refitted to the scheme %s at alpha theta = %g, for a held loop%s\n",
         rc_dde_scheme_names[fitted->scheme], slot,
         same ? ", so its distance from the reservoir does no harm"
              : "; this run differs from that");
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
