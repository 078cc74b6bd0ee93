/* Writing a network, folded or unfolded. */
#include <stdio.h>
#include <stdlib.h>

#include "result/dde_parts.h"

enum { PICTURED_DELAYS = 200, PICTURED_LAYERS = 8 };

static rc_status put_modulation(hid_t group, const rc_modulation *m) {
  const rc_shape entries = RC_SHAPE(rc_modulation_entries(m));
  RC_TRY(rc_h5_write(group,
                     (rc_dataset){"delay_steps", H5T_NATIVE_INT32, RC_SHAPE(m->delay_count),
                                  "theta", "The delays n_d, ascending"},
                     m->delay_steps));
  RC_TRY(rc_h5_write(group,
                     (rc_dataset){"delay_ptr", H5T_NATIVE_INT64, RC_SHAPE(m->delay_count + 1), "1",
                                  "Where each delay's entries start"},
                     m->delay_ptr));
  RC_TRY(rc_h5_write(
      group, (rc_dataset){"slot", H5T_NATIVE_UINT16, entries, "1", "Each entry's target node i"},
      m->slot));
  return rc_dde_put(group, "height", entries, "M_d on slot i, which is W[i, i + N - n_d]",
                    m->height);
}

static rc_status put_layer(hid_t parent, const rc_dde_network *network, int layer) {
  char name[32];
  snprintf(name, sizeof name, "layers/%d", layer + 1);
  RC_H5 hid_t group = 0;
  RC_TRY(rc_h5_create_group(parent, name, &group));
  RC_TRY(rc_h5_set_integer(group, "width", network->widths[layer]));
  RC_TRY(put_modulation(group, &network->modulations[layer]));
  return rc_dde_put(group, "bias", RC_SHAPE(network->nodes), "The drive z in this cycle",
                    layer ? network->biases + (size_t)layer * network->nodes : NULL);
}

static rc_status put_settings(hid_t group, const rc_dde_network *network) {
  const char *const texts[][2] = {
      {"regime", rc_dde_regime_names[network->regime]},
      {"scheme", rc_dde_scheme_names[network->timing.scheme]},
      {"loop", rc_dde_loop_names[network->loop]},
      {"activation", rc_dde_activation_names[network->activation]},
      {"input_activation", rc_dde_activation_names[network->input_activation]},
      {"output_activation", network->softmax ? "softmax" : "identity"}};
  for (int i = 0; i < RC_COUNT(texts); i++) RC_TRY(rc_h5_set_text(group, texts[i][0], texts[i][1]));
  RC_TRY(rc_h5_set_integer(group, "N", network->nodes));
  RC_TRY(rc_h5_set_integer(group, "index_base", 0));
  return rc_dde_set_figures(group, (rc_dde_figure[]){{"theta", network->timing.theta},
                                                     {"alpha", network->timing.alpha},
                                                     {"leak", network->leak},
                                                     {"beta", network->label},
                                                     {0}});
}

/* The input layer's first `first` nodes, and the output layer's first `last`. */
static rc_status put_ends(hid_t group, const rc_dde_network *network, int first, int last) {
  RC_TRY(rc_dde_put(group, "W_in", RC_SHAPE(first, network->inputs), "Input weights",
                    network->input_weights));
  RC_TRY(rc_dde_put(group, "b_in", RC_SHAPE(first), "Added to W_in u", network->biases));
  RC_AUTO double *cropped = NULL;
  if (network->output_weights) RC_ALLOCATE(cropped, (size_t)network->outputs * last);
  for (size_t o = 0; cropped && o < (size_t)network->outputs; o++)
    for (int i = 0; i < last; i++)
      cropped[o * last + i] = network->output_weights[o * network->nodes + i];
  RC_TRY(rc_dde_put(group, "W_out", RC_SHAPE(network->outputs, last), "Output weights", cropped));
  RC_TRY(
      rc_dde_put(group, "b_out", RC_SHAPE(network->outputs), "Output bias", network->output_bias));
  RC_TRY(
      rc_dde_put(group, "state", RC_SHAPE(network->nodes), "The nodes of cycle 0", network->state));
  RC_TRY(rc_dde_put(group, "classes", RC_SHAPE(network->outputs), "Each output's label",
                    network->classes));
  if (network->regime != RC_DDE_RESERVOIR) return RC_OK;
  RC_TRY(rc_dde_put(group, "W_b", RC_SHAPE(network->nodes), "The label's weights",
                    network->label_weights));
  return rc_h5_write(group,
                     (rc_dataset){"square_mask", H5T_NATIVE_UINT8, RC_SHAPE(network->nodes), "1",
                                  "1 where W_out reads the node squared"},
                     network->squared);
}

rc_status rc_dde_put_network(hid_t file, const rc_dde_network *network) {
  RC_H5 hid_t group = 0;
  RC_TRY(rc_h5_create_group(file, "dde", &group));
  RC_TRY(put_settings(group, network));
  RC_TRY(put_ends(group, network, network->nodes, network->nodes));
  if (network->regime != RC_DDE_FEED_FORWARD) return put_modulation(group, network->modulations);
  for (int l = 0; l < network->layers; l++) RC_TRY(put_layer(group, network, l));
  return RC_OK;
}

rc_status rc_dde_put_picture(hid_t file, const rc_dde_network *network) {
  const int nodes = network->nodes, layers = RC_MIN(network->layers, PICTURED_LAYERS);
  RC_AUTO int32_t *all = NULL, *steps = NULL;
  RC_AUTO float *heights = NULL;
  int delay_count, shown;
  RC_TRY(rc_dde_heaviest_delays(network, 2 * nodes, &all, &delay_count));
  RC_TRY(rc_dde_heaviest_delays(network, PICTURED_DELAYS, &steps, &shown));
  RC_ALLOCATE(heights, (size_t)layers * shown * nodes);
  for (size_t l = 0; l < (size_t)layers; l++) {
    const rc_modulation *m = &network->modulations[l];
    for (int d = 0; d < m->delay_count; d++) {
      const int32_t *row =
          bsearch(&m->delay_steps[d], steps, shown, sizeof *row, rc_compare_delays);
      for (int64_t k = m->delay_ptr[d]; row && k < m->delay_ptr[d + 1]; k++)
        heights[(l * shown + (row - steps)) * nodes + m->slot[k]] = (float)m->height[k];
    }
  }
  RC_H5 hid_t group = 0;
  RC_TRY(rc_h5_create_group(file, "modulations", &group));
  RC_TRY(rc_h5_set_integer(group, "N", nodes));
  RC_TRY(rc_h5_set_real(group, "theta", network->timing.theta));
  RC_TRY(rc_h5_set_integer(group, "delay_count", delay_count));
  RC_TRY(rc_h5_write(group,
                     (rc_dataset){"delay_steps", H5T_NATIVE_INT32, RC_SHAPE(shown), "theta",
                                  "The heaviest delays, ascending"},
                     steps));
  return rc_h5_write(group,
                     (rc_dataset){"heights", H5T_NATIVE_FLOAT, RC_SHAPE(layers, shown, nodes), "1",
                                  "The modulations by layer, delay and slot"},
                     heights);
}

static void unfold_rows(void *unfolding, int first, int rows, int columns, void *values) {
  (void)first;
  rc_unfolding_next(unfolding, rows, columns, values);
}

static rc_status put_matrix(hid_t file, const char *name, const rc_dde_network *network,
                            int layer) {
  rc_shape shape = RC_SHAPE(network->widths[layer], rc_dde_source_width(network, layer));
  RC_TRY(rc_dde_check_unfolded_size(network, layer));
  RC_SCOPED(rc_unfolding_release) rc_unfolding unfolding = {0};
  RC_TRY(rc_unfolding_begin(&network->modulations[layer], &unfolding));
  return rc_h5_write_rows(file,
                          (rc_dataset){name, H5T_NATIVE_DOUBLE, shape, "1",
                                       "Weights, from the column's node to the row's"},
                          unfold_rows, &unfolding);
}

static rc_status put_loss(hid_t file, const rc_dde_loss *loss) {
  RC_TRY(rc_h5_set_integer(file, "lost_links", loss->links));
  return rc_dde_set_figures(
      file, (rc_dde_figure[]){{"lost_norm", loss->norm}, {"lost_row_sum", loss->row_sum}, {0}});
}

static rc_status put_unfolded(hid_t file, const rc_dde_network *network) {
  RC_TRY(put_ends(file, network, network->widths[0], network->widths[network->layers - 1]));
  if (network->regime == RC_DDE_RESERVOIR) RC_TRY(rc_h5_set_real(file, "leak", network->leak));
  if (network->regime != RC_DDE_FEED_FORWARD) return put_matrix(file, "A", network, 0);
  for (int l = 1; l < network->layers; l++) {
    char name[32];
    snprintf(name, sizeof name, "W%d", l + 1);
    RC_TRY(put_matrix(file, name, network, l));
    name[0] = 'b';
    RC_TRY(rc_dde_put(file, name, RC_SHAPE(network->widths[l]), "This layer's bias",
                      network->biases + (size_t)l * network->nodes));
  }
  return RC_OK;
}

rc_status rc_dde_write_network(rc_output *output, const rc_dde_network *network,
                               const rc_dde_origin *origin, const rc_dde_loss *loss) {
  RC_H5 hid_t file = 0;
  RC_TRY(rc_dde_create_file(output, "dde_network", &file));
  if (origin->task_count) {
    RC_TRY(put_unfolded(file, network));
    RC_TRY(rc_dde_put_origin(file, network, origin));
  }
  if (loss) RC_TRY(put_loss(file, loss));
  RC_TRY(rc_dde_put_network(file, network));
  RC_TRY(rc_dde_put_picture(file, network));
  return rc_dde_finish_file(output, &file);
}

rc_status rc_dde_write_matrices(rc_output *output, const rc_dde_network *network) {
  RC_H5 hid_t file = 0;
  RC_TRY(rc_dde_create_file(output, "dde_matrices", &file));
  RC_TRY(put_unfolded(file, network));
  return rc_dde_finish_file(output, &file);
}
