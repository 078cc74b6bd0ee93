/* Every measurement: its function, and its row. */

#include "base/memory.h"
#include "replica/pass.h"
#include "replica/replica_signatures.h"
#include "reservoir/tangent.h"

/* A switch of the label follows no true orbit. */
static bool has_truth(const rc_pass *pass) {
  return pass->recall == pass->task;
}

static rc_status valid_time(const rc_probe *probe, double *value) {
  if (has_truth(probe->pass)) *value = probe->pass->quality.valid_time;
  return RC_OK;
}

static rc_status deviation(const rc_probe *probe, double *value) {
  *value = probe->pass->quality.deviation;
  return RC_OK;
}

static rc_status d0(const rc_probe *probe, double *value) {
  *value = probe->pass->quality.d0;
  return RC_OK;
}

static int with_one_step(const rc_experiment *experiment, int task) {
  return rc_one_step_rows(&experiment->settings, task) > 0;
}

static rc_status one_step_error(const rc_probe *probe, double *value) {
  rc_live_attempt *live = probe->pass->live;
  const size_t task = probe->pass->task, lead = rc_warm_start_steps(live->settings);
  const rc_source_info *info = &live->experiment->info[task];
  const int held_out =
      RC_MIN(rc_one_step_rows(live->settings, (int)task), info->held_out - (int)lead);
  if (held_out <= 0 || !has_truth(probe->pass)) return RC_OK;
  const rc_lesson lesson = rc_live_lesson(
      live, (int)task, NULL, (rc_span){info->training_steps + (int)lead, held_out - 1});
  return rc_lesson_test(&live->network, &lesson, live->attempt->states + task * live->network.nodes,
                        live->request->poll, NULL, value);
}

static int with_targets(const rc_experiment *experiment, int task) {
  return experiment->info[task].targets > 0;
}

static rc_status target_error(const rc_probe *probe, double *value) {
  *value = probe->pass->target_error;
  return RC_OK;
}

static int with_exponents(const rc_experiment *experiment, int task) {
  (void)task;
  return experiment->settings.diagnostics.exponents;
}

static rc_status follow_tangent(rc_probe *probe, int step, const double *state) {
  const rc_pass *pass = probe->pass;
  rc_tangent *tangent = probe->memory;
  if (!tangent) {
    RC_ALLOCATE(tangent, 1);
    probe->memory = tangent;
    RC_TRY(rc_tangent_create(&pass->live->network, pass->condition == RC_TRAINED,
                             probe->quantity.length,
                             rc_live_random(pass->live, RC_DRAW_TANGENT, pass->task), tangent));
  }
  rc_tangent_follow(
      tangent, state,
      rc_age(pass->condition == RC_DRIVEN ? pass->live->signals[pass->task].ages : NULL, step) >=
          pass->live->settings->protocol.washout);
  return RC_OK;
}

static void release_tangent(void *tangent) {
  rc_tangent_release(tangent);
}

static rc_status exponent(const rc_probe *probe, double *value) {
  const rc_pass *pass = probe->pass;
  for (int k = 0; k < probe->quantity.length; k++)
    value[k] = rc_tangent_exponent(probe->memory, k) / pass->live->experiment->info[pass->task].dt;
  return RC_OK;
}

static int spectrum_length(const rc_experiment *experiment, int task) {
  (void)task;
  return experiment->settings.diagnostics.spectrum;
}

static int with_spectrum(const rc_experiment *experiment, int task) {
  return spectrum_length(experiment, task) > 0;
}

static rc_status kaplan_yorke(const rc_probe *probe, double *value) {
  const rc_quantity spectrum = {probe->pass->recall, RC_TRAINED, RC_LYAPUNOV_SPECTRUM,
                                probe->pass->live->settings->diagnostics.spectrum};
  *value = rc_kaplan_yorke(spectrum.length, rc_quantity_find(spectrum, probe->record).values);
  return RC_OK;
}

static int all_sizes(const rc_experiment *experiment, int task) {
  (void)task;
  return experiment->settings.reservoir.nodes + 1;
}

static rc_status cluster_sizes(const rc_probe *probe, double *histogram) {
  const int nodes = probe->census->nodes;
  RC_AUTO int32_t *counts = NULL;
  RC_ALLOCATE(counts, nodes + 1);
  RC_TRY(rc_cluster_histogram(nodes, probe->pass->live->labels, counts));
  for (int size = 0; size <= nodes; size++) histogram[size] = counts[size];
  return RC_OK;
}

static rc_status silent(const rc_probe *probe, double *value) {
  *value = probe->pass->silent;
  return RC_OK;
}

static int eigenvalue_count(const rc_experiment *experiment, int task) {
  const rc_settings *settings = &experiment->settings;
  const int count = RC_MIN(settings->reservoir.nodes, settings->tasks[task].window);
  return settings->diagnostics.spectra ? count : 0;
}

static rc_status eigenvalues(const rc_probe *probe, double *values) {
  return rc_window_eigenvalues(probe->window, values);
}

static int frequency_count(const rc_experiment *experiment, int task) {
  const rc_settings *settings = &experiment->settings;
  return settings->diagnostics.spectra ? settings->tasks[task].window / 2 + 1 : 0;
}

static rc_status power_spectrum(const rc_probe *probe, double *values) {
  return rc_window_power_spectrum(probe->window, values);
}

/* Degrees below 16 have a bin each, and from there each doubling has four. */
static int degree_bin(int degree) {
  int shift = 0;
  while (degree >> shift >= 8) shift++;
  return degree < 16 ? degree : 4 * (shift + 1) + (degree >> shift);
}

/* Only where the study has chosen its network, or the degree. */
static int degree_bins(const rc_experiment *experiment, int task) {
  (void)task;
  const rc_matrix_spec spec = rc_network_spec_of(&experiment->settings, 1, 0).matrix;
  const bool chosen =
      spec.own || spec.topology.kind != RC_TOPOLOGY_RANDOM || spec.topology.degree > 0;
  return chosen ? degree_bin(spec.nodes) + 1 : 0;
}

static rc_status sum_by_degree(const rc_probe *probe, bool of_sizes, double *sums) {
  rc_live_attempt *live = probe->pass->live;
  const rc_matrix_spec spec = rc_network_spec_of(live->settings, 1, live->request->number).matrix;
  if (!live->degrees) {
    RC_ALLOCATE(live->degrees, spec.nodes);
    RC_TRY(rc_matrix_degrees(&spec, live->request->group, live->degrees));
  }
  RC_AUTO int *sizes = NULL;
  RC_ALLOCATE(sizes, spec.nodes);
  for (int i = 0; i < spec.nodes; i++) sizes[live->labels[i]]++;
  for (int bin = 0; bin <= degree_bin(spec.nodes); bin++) sums[bin] = 0;
  for (int i = 0; i < spec.nodes; i++)
    sums[degree_bin(live->degrees[i])] += of_sizes ? sizes[live->labels[i]] : 1;
  return RC_OK;
}

static rc_status nodes_by_degree(const rc_probe *probe, double *sums) {
  return sum_by_degree(probe, false, sums);
}

static rc_status sizes_by_degree(const rc_probe *probe, double *sums) {
  return sum_by_degree(probe, true, sums);
}

const rc_measurement rc_measurements[] = {
    [RC_VALID_TIME] = {"valid_time", "Lyapunov times, or steps if lyapunov is NaN",
                       "Time until the forecast first leaves the truth", valid_time, .label = ""},
    [RC_DEVIATION] = {"deviation", "1",
                      "D: mean distance between the output's and true orbits' occupation of the "
                      "plane",
                      deviation, .label = ""},
    [RC_D0] = {"d0", "1", "D0: the same distance among true orbits", d0, .mean = "d0", .label = ""},
    [RC_ONE_STEP_ERROR] = {"one_step_error", "1",
                           "RMSE over standard deviation, one step ahead on held-out data",
                           one_step_error, .length = with_one_step, .label = ""},
    [RC_CLOSED_LOOP_EXPONENT] = {"closed_loop_exponent", "1/time",
                                 "Largest Lyapunov exponent of the closed loop", exponent,
                                 .length = with_exponents, .label = "closed loop's",
                                 .follow = follow_tangent, .release = release_tangent},
    [RC_CONDITIONAL_EXPONENT] = {"conditional_exponent", "1/time",
                                 "Largest exponent of the driven reservoir; negative if it "
                                 "synchronises",
                                 exponent, .length = with_exponents, .on = RC_DRIVEN,
                                 .label = "conditional", .follow = follow_tangent,
                                 .release = release_tangent},
    [RC_CLUSTER_SIZES] = {"histogram", "clusters",
                          "The clusters of size s in the ensemble, at index s", cluster_sizes,
                          RC_HISTOGRAM, .length = all_sizes, .controlled = true,
                          .mean = "clusters_per_replica"},
    [RC_SILENT] = {"silent", "nodes", "The nodes of each replica that do not move", silent,
                   RC_EACH_REPLICA, .whole = true, .mean = "silent_per_replica", .label = ""},
    [RC_LYAPUNOV_SPECTRUM] = {"lyapunov_spectrum", "1/time",
                              "The closed loop's largest Lyapunov exponents", exponent,
                              .vector = true, .interval = true, .length = spectrum_length,
                              .label = "Lyapunov spectrum", .follow = follow_tangent,
                              .release = release_tangent},
    [RC_KAPLAN_YORKE] = {"kaplan_yorke_dimension", "1",
                         "From that spectrum; NaN if its sum is not negative", kaplan_yorke,
                         .interval = true, .length = with_spectrum, .label = "Kaplan-Yorke"},
    [RC_SIGNATURE_SUMS] = {"signature_sums", "1",
                           "What the signatures of criticality are read from", rc_segment_measure,
                           RC_POOLED, .length = rc_segment_length, .follow = rc_segment_follow},
    [RC_TARGET_ERROR] = {"target_error", "1",
                         "RMSE over standard deviation of the targets, on held-out rows",
                         target_error, .length = with_targets, .label = ""},
    {"eigenvalues", "1", "Of the correlation matrix, falling; mean over replicas", eigenvalues,
     RC_MEAN, .length = eigenvalue_count, .bytes = rc_window_eigenvalues_bytes},
    {"power_spectrum", "1", "Of the mean activity, at k / window cycles a step; mean over replicas",
     power_spectrum, RC_MEAN, .length = frequency_count},
    {"by_degree/nodes", "nodes",
     "In bins of degree: one for each below 16, then four for each doubling", nodes_by_degree,
     RC_EACH_REPLICA, .vector = true, .whole = true, .length = degree_bins, .label = ""},
    {"by_degree/size_sum", "nodes", "The sum of those nodes' cluster sizes", sizes_by_degree,
     RC_EACH_REPLICA, .vector = true, .length = degree_bins, .label = ""},
};

const int rc_measurement_count = RC_COUNT(rc_measurements);
_Static_assert(RC_COUNT(rc_measurements) <= RC_MOST_MEASUREMENTS, "raise RC_MOST_MEASUREMENTS");
