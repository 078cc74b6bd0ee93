/* Reading a folded network, which anyone may have written. */
#include <math.h>
#include <stdio.h>

#include "base/names.h"
#include "result/dde_parts.h"

/* What cannot be looked up counts as present, so that damage is reported and never defaulted. */
static bool has_member(hid_t group, const char *name) {
  return H5Lexists(group, name, H5P_DEFAULT) != 0;
}

/* These three leave `value` alone if the attribute is absent. */
static rc_status get_real(hid_t group, const char *name, double *value) {
  if (H5Aexists(group, name)) RC_TRY(rc_h5_get_real(group, name, value));
  RC_REQUIRE(isfinite(*value), RC_BAD_INPUT, "the attribute '%s' is missing or not finite", name);
  return RC_OK;
}

static rc_status get_count(hid_t group, const char *name, int low, int high, int *value) {
  double number = *value;
  RC_TRY(get_real(group, name, &number));
  RC_REQUIRE(number >= low && number <= high && number == floor(number), RC_BAD_INPUT,
             "the attribute '%s' must be a whole number from %d to %d", name, low, high);
  *value = (int)number;
  return RC_OK;
}

static rc_status get_choice(hid_t group, const char *name, const char *const *choices, int *value) {
  if (!H5Aexists(group, name)) return RC_OK;
  RC_AUTO char *text = NULL;
  RC_TRY(rc_h5_get_text(group, name, &text));
  if ((*value = rc_name_index(choices, text)) >= 0) return RC_OK;
  return RC_FAIL(RC_BAD_INPUT, "the attribute '%s' has the unknown value '%.40s'", name, text);
}

static rc_status get_settings(hid_t group, rc_dde_network *network) {
  int regime = -1, index_base = 0, softmax = 0, loop = RC_DDE_TAPS;
  RC_TRY(get_choice(group, "regime", rc_dde_regime_names, &regime));
  RC_REQUIRE(regime >= 0, RC_BAD_INPUT, "the attribute 'regime' is missing or damaged");
  *network = rc_dde_default_network(regime);
  int scheme = network->timing.scheme, f = network->activation, f_in = network->input_activation;
  RC_TRY(get_choice(group, "scheme", rc_dde_scheme_names, &scheme));
  RC_TRY(get_choice(group, "activation", rc_dde_activation_names, &f));
  RC_TRY(get_choice(group, "input_activation", rc_dde_activation_names, &f_in));
  RC_TRY(get_choice(group, "output_activation", (const char *[]){"identity", "softmax", NULL},
                    &softmax));
  RC_TRY(get_choice(group, "loop", rc_dde_loop_names, &loop));
  network->loop = loop;
  network->timing = (rc_dde_timing){scheme, 0, NAN, NAN};
  network->activation = f;
  network->input_activation = f_in;
  network->softmax = softmax;
  RC_TRY(get_count(group, "N", 1, RC_DDE_MAX_NODES, &network->nodes));
  RC_TRY(get_count(group, "index_base", 0, 0, &index_base));
  RC_TRY(get_real(group, "theta", &network->timing.theta));
  RC_TRY(get_real(group, "alpha", &network->timing.alpha));
  RC_TRY(get_real(group, "leak", &network->leak));
  RC_TRY(get_real(group, "beta", &network->label));
  RC_REQUIRE(network->leak > 0 && network->leak <= 1, RC_BAD_INPUT,
             "the leak must be above 0 and at most 1");
  RC_REQUIRE(regime == RC_DDE_RESERVOIR ||
                 (network->leak == 1 && network->label == 0 && !rc_h5_exists(group, "square_mask")),
             RC_BAD_INPUT, "only a reservoir has a leak, a label or squared nodes");
  return rc_dde_timing_check(&network->timing);
}

/* Read as reals, because HDF5 would silently round or clip what does not fit an integer type. */
static rc_status get_whole_numbers(hid_t group, const char *name, int count, int most,
                                   const char *context, double **values) {
  RC_TRY(rc_dde_get(group, name, RC_SHAPE(count), values));
  for (int i = 0; i < count; i++) {
    const double value = (*values)[i];
    RC_REQUIRE(value >= 0 && value <= most && value == floor(value), RC_BAD_INPUT,
               "%s'%s' holds %.10g, which is no whole number from 0 to %d", context, name, value,
               most);
  }
  return RC_OK;
}

static rc_status get_modulation(hid_t group, int nodes, rc_modulation *m) {
  int delays, entries;
  RC_TRY(rc_dde_extent(group, "delay_steps", 1, 0, &delays));
  RC_TRY(rc_dde_extent(group, "height", 1, 0, &entries));
  RC_REQUIRE(delays < 2 * nodes, RC_BAD_INPUT,
             "Property I is broken: there are %d delays, but only 2N - 1 = %d can differ", delays,
             2 * nodes - 1);
  RC_REQUIRE(entries <= (int64_t)delays * nodes, RC_BAD_INPUT,
             "Property II is broken: there are more heights than the delays have slots");
  RC_AUTO double *steps = NULL, *starts = NULL, *slots = NULL;
  RC_TRY(get_whole_numbers(group, "delay_steps", delays, 2 * nodes - 1,
                           "Property I is broken: ", &steps));
  RC_TRY(get_whole_numbers(group, "delay_ptr", delays + 1, entries, "", &starts));
  RC_REQUIRE(starts[delays] == entries, RC_BAD_INPUT,
             "delay_ptr must end with the number of heights, %d", entries);
  RC_TRY(get_whole_numbers(group, "slot", entries, nodes - 1, "Property II is broken: ", &slots));
  RC_TRY(rc_modulation_create(nodes, delays, entries, m));
  for (int d = 0; d < delays; d++) m->delay_steps[d] = (int32_t)steps[d];
  for (int d = 0; d <= delays; d++) m->delay_ptr[d] = (int64_t)starts[d];
  for (int k = 0; k < entries; k++) m->slot[k] = (uint16_t)slots[k];
  return rc_h5_read(group, "height", H5T_NATIVE_DOUBLE, RC_SHAPE(entries), m->height);
}

static rc_status get_width(hid_t parent, int nodes, int layer, hid_t *group, int *width) {
  char name[32];
  snprintf(name, sizeof name, "layers/%d", layer + 1);
  RC_TRY(rc_h5_open_object(parent, name, group));
  *width = nodes;
  return get_count(*group, "width", 1, nodes, width);
}

static rc_status get_layer(hid_t parent, rc_dde_network *network, int layer) {
  const int nodes = network->nodes;
  rc_modulation *modulation = &network->modulations[layer];
  RC_H5 hid_t group = 0;
  RC_TRY(get_width(parent, nodes, layer, &group, &network->widths[layer]));
  RC_TRY(get_modulation(group, nodes, modulation));
  RC_TRY(
      rc_modulation_check(modulation, network->widths[layer], rc_dde_source_width(network, layer)));
  if (layer > 0) {
    double *bias = network->biases + (size_t)layer * nodes;
    RC_TRY_IN(rc_dde_get(group, "bias", RC_SHAPE(nodes), &bias), "Property VI is broken");
    return RC_OK;
  }
  for (int64_t k = 0; k < rc_modulation_entries(modulation); k++)
    RC_REQUIRE(modulation->height[k] == 0, RC_BAD_INPUT,
               "Property IV is broken: a modulation is not zero in the first cycle");
  RC_REQUIRE(!rc_h5_exists(group, "bias"), RC_BAD_INPUT,
             "Property V is broken: the first cycle is driven by the input layer, not by a bias");
  return RC_OK;
}

static rc_status get_sizes(hid_t group, rc_dde_network *network) {
  network->inputs = network->outputs = network->nodes;
  if (network->regime == RC_DDE_FEED_FORWARD) {
    RC_H5 hid_t layers = 0, first = 0, last = 0;
    RC_TRY(rc_h5_open_object(group, "layers", &layers));
    RC_TRY(rc_h5_member_count(layers, &network->layers));
    RC_TRY(get_width(group, network->nodes, 0, &first, &network->inputs));
    RC_TRY(get_width(group, network->nodes, network->layers - 1, &last, &network->outputs));
  }
  if (has_member(group, "W_in"))
    RC_TRY_IN(rc_dde_extent(group, "W_in", 2, 1, &network->inputs), "Property V is broken");
  if (has_member(group, "W_out")) RC_TRY(rc_dde_extent(group, "W_out", 2, 0, &network->outputs));
  return rc_dde_network_allocate(network);
}

static rc_status get_optional(hid_t group, const char *name, rc_shape shape, double **values) {
  return has_member(group, name) ? rc_dde_get(group, name, shape, values) : RC_OK;
}

static rc_status get_ends(hid_t group, rc_dde_network *n) {
  RC_TRY_IN(get_optional(group, "W_in", RC_SHAPE(n->nodes, n->inputs), &n->input_weights),
            "Property V is broken");
  RC_TRY_IN(get_optional(group, "b_in", RC_SHAPE(n->nodes), &n->biases), "Property V is broken");
  RC_TRY(get_optional(group, "W_b", RC_SHAPE(n->nodes), &n->label_weights));
  RC_TRY(get_optional(group, "W_out", RC_SHAPE(n->outputs, n->nodes), &n->output_weights));
  RC_TRY(get_optional(group, "b_out", RC_SHAPE(n->outputs), &n->output_bias));
  RC_TRY(get_optional(group, "state", RC_SHAPE(n->nodes), &n->state));
  RC_TRY(get_optional(group, "classes", RC_SHAPE(n->outputs), &n->classes));
  RC_AUTO double *mask = NULL;
  RC_TRY(get_optional(group, "square_mask", RC_SHAPE(n->nodes), &mask));
  for (int i = 0; mask && i < n->nodes; i++) n->squared[i] = mask[i] != 0;
  return RC_OK;
}

static rc_status get_network(hid_t file, rc_dde_network *network) {
  RC_REQUIRE(rc_h5_exists(file, "dde"), RC_BAD_INPUT, "%s",
             rc_h5_exists(file, "config")
                 ? "this is a result of rc_ensemble; choose one of its networks with --replica"
                 : "it holds no folded network: the group /dde is missing or damaged");
  int version = RC_DDE_FORMAT_VERSION;
  RC_TRY(get_count(file, "format_version", 1, INT32_MAX, &version));
  RC_REQUIRE(version <= RC_DDE_FORMAT_VERSION, RC_BAD_INPUT,
             "it has format %d, and this program reads up to format %d", version,
             RC_DDE_FORMAT_VERSION);
  RC_H5 hid_t group = 0;
  RC_TRY(rc_h5_open_object(file, "dde", &group));
  RC_TRY(get_settings(group, network));
  RC_TRY(get_sizes(group, network));
  RC_TRY(get_ends(group, network));
  if (network->regime != RC_DDE_FEED_FORWARD) {
    RC_TRY(get_modulation(group, network->nodes, network->modulations));
    return rc_modulation_check(network->modulations, network->nodes, network->nodes);
  }
  for (int l = 0; l < network->layers; l++) {
    const rc_status status = get_layer(group, network, l);
    RC_REQUIRE(status == RC_OK, status, "layer %d: %s", l + 1, rc_error_message());
  }
  return RC_OK;
}

bool rc_dde_is_network(const char *path) {
  RC_H5 hid_t file = 0;
  return rc_h5_open(path, &file) == RC_OK && rc_h5_exists(file, "dde");
}

rc_status rc_dde_read(const char *path, rc_dde_network *network, rc_dde_origin *origin) {
  RC_H5 hid_t file = 0;
  RC_TRY(rc_h5_open(path, &file));
  RC_TRY_IN(get_network(file, network), path);
  if (has_member(file, "tasks")) RC_TRY_IN(rc_dde_get_origin(file, network, origin), path);
  return RC_OK;
}
