/* rc_dde unfold and check: what a file of delays and modulations stands for. */
#include <stdio.h>

#include "cli/dde/commands.h"

static rc_status print_matrix(const rc_arguments *arguments, const rc_dde_network *network) {
  const int first = network->regime == RC_DDE_FEED_FORWARD ? 2 : 1;
  int layer = first;
  RC_REQUIRE(network->layers >= first, RC_BAD_INPUT, "a single layer has no hidden weights");
  RC_REQUIRE(network->layers == first || rc_argument(arguments, "layer"), RC_BAD_INPUT,
             "choose a --layer from 2 to %d, or write them all with -o", network->layers);
  RC_TRY(rc_argument_integer(arguments, "layer", first, network->layers, &layer));
  RC_AUTO double *weights = NULL;
  RC_TRY(rc_dde_unfold_layer(network, layer - 1, &weights));
  const int columns = rc_dde_source_width(network, layer - 1);
  for (int i = 0; i < network->widths[layer - 1]; i++)
    rc_dde_print_row(columns, weights + (size_t)i * columns);
  return RC_OK;
}

static rc_status unfold(const rc_arguments *arguments) {
  RC_SCOPED(rc_output_release) rc_output output = {0};
  RC_SCOPED(rc_dde_loaded_release) rc_dde_loaded loaded = {0};
  if (rc_argument(arguments, "output")) RC_TRY(rc_argument_output(arguments, &output));
  RC_TRY(rc_dde_load(arguments, &loaded));
  if (!output.path[0]) return print_matrix(arguments, &loaded.network);
  RC_TRY(rc_dde_refuse_options(arguments, (const char *[]){"layer", NULL},
                               "does not go with -o, which writes every layer"));
  return rc_dde_write_matrices(&output, &loaded.network);
}

const rc_command rc_dde_command_unfold = {
    .name = "unfold",
    .operands = "NET.h5",
    .summary = "Turn delays and modulations back into matrices: one as CSV, or all into a file.",
    .fewest_operands = 1,
    .most_operands = 1,
    .options = {{"layer", 0, "L", "print the matrix that feeds this layer"},
                RC_DDE_OUTPUT_OPTIONS("MATRICES.h5", "write every matrix and vector here"),
                RC_DDE_REPLICA_OPTIONS},
    .run = unfold};

static rc_status check(const rc_arguments *arguments) {
  RC_SCOPED(rc_dde_loaded_release) rc_dde_loaded loaded = {0};
  RC_TRY(rc_dde_load(arguments, &loaded));
  RC_TRY(rc_dde_print_network(&loaded.network));
  rc_dde_print_scheme(&loaded.network.timing);
  rc_dde_print_readout(&loaded);
  printf("properties %s\n", loaded.network.regime == RC_DDE_FEED_FORWARD
                                ? "I to VI hold"
                                : "I to III hold; IV to VI are for feed-forward networks");
  return RC_OK;
}

const rc_command rc_dde_command_check = {
    .name = "check",
    .operands = "NET.h5",
    .summary = "Describe a network, or name the one of Properties I to VI that it breaks.",
    .fewest_operands = 1,
    .most_operands = 1,
    .options = {RC_DDE_REPLICA_OPTIONS},
    .run = check};
