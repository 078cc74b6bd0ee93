/* rc_dde fold: from a user's matrices, or a stored replica, to delays and modulations. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/dde/judge.h"
#include "table/table.h"

typedef struct {
  int count;
  rc_table *hidden;
  rc_table input, output; /* no rows if not given */
} matrices;

static void release_matrices(matrices *m) {
  for (int k = 0; k < m->count; k++) rc_table_release(&m->hidden[k]);
  free(m->hidden);
  rc_table_release(&m->input);
  rc_table_release(&m->output);
}

static rc_status read_matrix(const char *path, rc_table *table) {
  if (!path) return RC_OK;
  RC_REQUIRE(
      !rc_h5_is_hdf5(path), RC_BAD_INPUT,
      "%s is an HDF5 file: name a matrix as %s:/DATASET, or a result's network with --replica",
      path, path);
  RC_TRY(rc_table_read(path, NULL, table));
  RC_REQUIRE(table->rows <= RC_DDE_MAX_NODES, RC_BAD_INPUT, "%s has more than the limit of %d rows",
             path, RC_DDE_MAX_NODES);
  return RC_OK;
}

static rc_status read_vector(const char *path, int length, double *values) {
  if (!path) return RC_OK;
  RC_SCOPED(rc_table_release) rc_table table = {0};
  RC_TRY(rc_table_read(path, NULL, &table));
  RC_REQUIRE((table.rows == 1 || table.columns == 1) &&
                 table.rows * table.columns == (size_t)length,
             RC_BAD_INPUT, "%s is %zu x %d, but a row or column of %d values is needed", path,
             table.rows, table.columns, length);
  memcpy(values, table.values, length * sizeof *values);
  return RC_OK;
}

static rc_status read_matrices(const rc_arguments *arguments, bool layered, matrices *m) {
  RC_REQUIRE(layered || arguments->operand_count == 1, RC_BAD_INPUT,
             "only a feed-forward network has several matrices");
  RC_ALLOCATE(m->hidden, arguments->operand_count);
  m->count = arguments->operand_count;
  for (int k = 0; k < m->count; k++) {
    RC_TRY(read_matrix(arguments->operands[k], &m->hidden[k]));
    const int columns = m->hidden[k].columns;
    const size_t sources = k > 0     ? m->hidden[k - 1].rows
                           : layered ? (size_t)columns
                                     : m->hidden[0].rows;
    RC_REQUIRE((size_t)columns == sources, RC_BAD_INPUT,
               "%s has %d columns, but %zu nodes feed it; a row is a target, a column a source",
               arguments->operands[k], columns, sources);
  }
  RC_TRY(read_matrix(rc_argument(arguments, "input-weights"), &m->input));
  RC_TRY(read_matrix(rc_argument(arguments, "output-weights"), &m->output));
  const size_t first = m->hidden[0].columns, last = m->hidden[m->count - 1].rows;
  RC_REQUIRE(!m->input.rows || m->input.rows == first, RC_BAD_INPUT,
             "--input-weights has %zu rows, but the first layer has %zu nodes", m->input.rows,
             first);
  RC_REQUIRE(!m->output.rows || (size_t)m->output.columns == last, RC_BAD_INPUT,
             "--output-weights has %d columns, but the last layer has %zu nodes", m->output.columns,
             last);
  return RC_OK;
}

static rc_status pad(const rc_table *table, size_t rows, size_t columns, double **padded) {
  if (!table->rows) return RC_OK;
  RC_ALLOCATE(*padded, rows * columns);
  for (size_t i = 0; i < table->rows; i++)
    memcpy(*padded + i * columns, table->values + i * table->columns,
           table->columns * sizeof(double));
  return RC_OK;
}

static rc_status fold_layers(const matrices *m, rc_dde_network *network) {
  const int layered = network->regime == RC_DDE_FEED_FORWARD;
  network->layers = m->count + layered;
  network->nodes = m->hidden[0].columns;
  for (int k = 0; k < m->count; k++)
    network->nodes = RC_MAX(network->nodes, (int)m->hidden[k].rows);
  network->inputs = m->input.rows ? m->input.columns : m->hidden[0].columns;
  network->outputs = (int)(m->output.rows ? m->output.rows : m->hidden[m->count - 1].rows);
  RC_TRY(rc_dde_network_allocate(network));
  network->widths[0] = m->hidden[0].columns;
  if (layered) RC_TRY(rc_modulation_create(network->nodes, 0, 0, network->modulations));
  for (int k = 0; k < m->count; k++) {
    const rc_table *w = &m->hidden[k];
    network->widths[k + layered] = (int)w->rows;
    RC_TRY(rc_dde_fold(network->nodes, (int)w->rows, w->columns, w->values,
                       &network->modulations[k + layered]));
  }
  RC_TRY(pad(&m->input, network->nodes, network->inputs, &network->input_weights));
  return pad(&m->output, network->outputs, network->nodes, &network->output_weights);
}

static rc_status read_biases(const rc_arguments *arguments, rc_dde_network *network) {
  int given = 0;
  for (int i = 0; i < arguments->given_count; i++)
    if (!strcmp(arguments->given[i].name, "bias") && ++given < network->layers)
      RC_TRY(read_vector(arguments->given[i].value, network->widths[given],
                         network->biases + (size_t)given * network->nodes));
  RC_REQUIRE(given == 0 || given == network->layers - 1, RC_BAD_INPUT,
             "give --bias once for each of the %d matrices, or not at all", network->layers - 1);
  RC_TRY(read_vector(rc_argument(arguments, "input-bias"), network->widths[0], network->biases));
  return read_vector(rc_argument(arguments, "output-bias"), network->outputs, network->output_bias);
}

static rc_status read_reservoir(const rc_arguments *arguments, rc_dde_network *network) {
  RC_TRY(rc_argument_real(arguments, "leak", 1e-15, 1, &network->leak));
  RC_TRY(rc_argument_real(arguments, "label", -1e100, 1e100, &network->label));
  RC_TRY(
      read_vector(rc_argument(arguments, "label-weights"), network->nodes, network->label_weights));
  for (int i = 0; rc_argument(arguments, "square-odd") && i < network->nodes; i++)
    network->squared[i] = rc_is_read_squared(i);
  return RC_OK;
}

static rc_status fold_matrices(const rc_arguments *arguments, rc_dde_network *network) {
  int regime = RC_DDE_FEED_FORWARD;
  RC_TRY(rc_argument_choice(arguments, "regime", rc_dde_regime_names, &regime));
  RC_TRY(rc_dde_refuse_options(arguments, (const char *[]){"point", NULL}, "needs --replica"));
  if (regime != RC_DDE_RESERVOIR)
    RC_TRY(rc_dde_refuse_options(
        arguments, (const char *[]){"leak", "label", "label-weights", "square-odd", NULL},
        "needs --regime reservoir"));
  if (regime != RC_DDE_FEED_FORWARD)
    RC_TRY(rc_dde_refuse_options(arguments, (const char *[]){"bias", NULL},
                                 "is for feed-forward layers; a recurrent bias is --input-bias"));
  *network = rc_dde_default_network(regime);
  network->softmax = rc_argument(arguments, "softmax");
  RC_TRY(rc_dde_timing_arguments(arguments, &network->timing));
  RC_TRY(rc_dde_activation_arguments(arguments, &network->activation, &network->input_activation));
  RC_SCOPED(release_matrices) matrices m = {0};
  RC_TRY(read_matrices(arguments, regime == RC_DDE_FEED_FORWARD, &m));
  RC_TRY(fold_layers(&m, network));
  RC_TRY(read_biases(arguments, network));
  RC_TRY(read_reservoir(arguments, network));
  return read_vector(rc_argument(arguments, "state"), network->nodes, network->state);
}

static rc_status fold_stored(const rc_arguments *arguments, rc_dde_loaded *loaded) {
  RC_REQUIRE(arguments->operand_count == 1, RC_BAD_INPUT, "a stored network is folded alone");
  RC_TRY(rc_dde_refuse_options(arguments,
                               (const char *[]){"regime", "bias", "input-weights", "input-bias",
                                                "output-weights", "output-bias", "softmax",
                                                "activation", "input-activation", "state", "leak",
                                                "label", "label-weights", "square-odd", NULL},
                               "does not go with a stored network, which brings its own"));
  return rc_dde_load(arguments, loaded);
}

/* Whether the readout would meet other states than those that it was trained on. */
static bool outdates_readout(const rc_dde_loaded *loaded, const rc_dde_loss *loss) {
  return loaded->network.regime == RC_DDE_RESERVOIR &&
         (loss->links || !rc_dde_is_exact(loaded->network.timing.scheme) ||
          (loaded->origin.refitted && !rc_dde_is_exact(loaded->stored.scheme)));
}

static rc_status fold(const rc_arguments *arguments) {
  int most = 0;
  rc_dde_loss loss = {0};
  rc_dde_refit_report report;
  RC_SCOPED(rc_output_release) rc_output output = {0};
  RC_SCOPED(rc_dde_loaded_release) rc_dde_loaded loaded = {0};
  rc_dde_network *network = &loaded.network;
  RC_TRY(rc_argument_integer(arguments, "max-delays", 1, INT32_MAX, &most));
  RC_TRY(rc_argument_output(arguments, &output));
  RC_TRY(rc_argument(arguments, "replica") || rc_dde_is_network(arguments->operands[0])
             ? fold_stored(arguments, &loaded)
             : fold_matrices(arguments, network));
  if (most) RC_TRY(rc_dde_limit_delays(network, most, &loss));
  const bool outdated = outdates_readout(&loaded, &loss);
  const bool refit =
      outdated && loaded.origin.task_count && !rc_argument(arguments, "keep-readout");
  /* Taps would bring back every delay, and a readout learns from inputs that are held. */
  if (refit || (most && network->regime == RC_DDE_RESERVOIR)) network->loop = RC_DDE_HELD;
  RC_TRY(rc_dde_loop_argument(arguments, network));
  RC_REQUIRE(!refit || network->loop == RC_DDE_HELD || network->timing.scheme != RC_DDE_CONTINUOUS,
             RC_BAD_INPUT, "a readout is trained on inputs that are held, so it needs --loop held");
  if (outdated) loaded.origin.refitted = false;
  if (refit) RC_TRY(rc_dde_refit(&loaded, &report));
  RC_TRY(rc_dde_write_network(&output, network, &loaded.origin, most ? &loss : NULL));
  RC_TRY(rc_dde_print_network(network));
  if (most)
    printf("lost       links %lld, %.3g%% of the weights' norm, at most %.3g in a row's sum\n",
           (long long)loss.links, 100 * loss.norm, loss.row_sum);
  if (refit || rc_argument(arguments, "scheme")) rc_dde_print_scheme(&network->timing);
  if (refit)
    rc_dde_print_refit(&report);
  else if (outdated || (loss.links && network->output_weights))
    printf("readout    not refitted%s, so it may no longer suit the states\n",
           loaded.origin.task_count ? "" : " (only a replica brings its training data)");
  return RC_OK;
}

const rc_command rc_dde_command_fold = {
    .name = "fold",
    .operands = "MATRIX... -o NET.h5",
    .summary =
        "Turn matrices (text, or FILE.h5:/DATASET) or a replica into delays and modulations.",
    .fewest_operands = 1,
    .most_operands = RC_DDE_MAX_LAYERS - 1,
    .options = {RC_DDE_OUTPUT_OPTIONS("NET.h5", "the file to write"),
                RC_DDE_REPLICA_OPTIONS,
                {"max-delays", 0, "D", "keep only the D delays that carry most weight"},
                {"scheme", 0, "NAME", "the scheme that will run it, such as continuous"},
                {"keep-readout", 0, NULL, "do not refit a replica's readout to those two"},
                RC_DDE_LOOP_OPTION,
                RC_DDE_TIME_OPTIONS,
                {"regime", 0, "NAME", "feed-forward (default), recurrent or reservoir"},
                RC_DDE_ACTIVATION_OPTIONS,
                {"bias", 0, "VECTOR", "once for each feed-forward matrix, in their order"},
                {"input-weights", 0, "MATRIX", "nodes x inputs (default: the identity)"},
                {"input-bias", 0, "VECTOR", "added to W_in u"},
                {"output-weights", 0, "MATRIX", "outputs x nodes (default: the identity)"},
                {"output-bias", 0, "VECTOR", "added to W_out x"},
                {"softmax", 0, NULL, "turn the outputs into probabilities"},
                {"state", 0, "VECTOR", "the nodes of cycle 0 (default: zeros)"},
                {"leak", 0, "X", "of a reservoir (default 1)"},
                {"label", 0, "X", "of a reservoir (default 0)"},
                {"label-weights", 0, "VECTOR", "W_b of a reservoir"},
                {"square-odd", 0, NULL,
                 "a reservoir's W_out reads the nodes of odd index squared"}},
    .run = fold};
