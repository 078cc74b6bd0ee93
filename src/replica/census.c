#include "replica/census.h"

#include <stdlib.h>

#include "base/fingerprint.h"
#include "base/memory.h"

rc_census_spec rc_census_spec_of(const rc_experiment *experiment, uint64_t family, int recall) {
  const rc_settings *settings = &experiment->settings;
  const int task = rc_recall_task(settings, recall);
  const rc_task_settings *own = &settings->tasks[task];
  const int training_states = experiment->info[task].training_steps - settings->protocol.washout;
  return (rc_census_spec){
      .fingerprint =
          rc_fingerprint_join(rc_fingerprint_join(family, recall),
                              rc_settings_fingerprint(settings, RC_AFFECTS_CENSUS, task)),
      .recall = recall,
      .nodes = settings->reservoir.nodes,
      .window = own->window,
      .window_start = own->window_start,
      .clusters = own->clusters,
      .control = settings->diagnostics.control && recall == task && own->window <= training_states,
      .spectra = settings->diagnostics.spectra};
}

int rc_census_eigenvalues(const rc_census_spec *spec) {
  return spec->spectra ? RC_MIN(spec->nodes, spec->window) : 0;
}

int rc_census_frequencies(const rc_census_spec *spec) {
  return spec->spectra ? spec->window / 2 + 1 : 0;
}

size_t rc_census_bytes(const rc_census_spec *spec) {
  return sizeof(double) * (rc_census_eigenvalues(spec) + rc_census_frequencies(spec)) +
         sizeof(int32_t) * (1 + (spec->control ? 2 : 1) * (spec->nodes + 1));
}

rc_status rc_census_create(const rc_census_spec *spec, rc_census *census) {
  char *block;
  RC_ALLOCATE(block, rc_census_bytes(spec));
  *census = (rc_census){.spec = *spec, .eigenvalues = (double *)block};
  census->power = census->eigenvalues + rc_census_eigenvalues(spec);
  census->silent = (int32_t *)(census->power + rc_census_frequencies(spec));
  census->trained = census->silent + 1;
  census->driven = spec->control ? census->trained + spec->nodes + 1 : NULL;
  return RC_OK;
}

void rc_census_release(rc_census *census) {
  free(census->eigenvalues);
  *census = (rc_census){0};
}

rc_status rc_censuses_create(int count, const rc_census_spec *specs, rc_censuses *censuses) {
  RC_ALLOCATE(censuses->items, count);
  censuses->count = count;
  for (int i = 0; i < count; i++) RC_TRY(rc_census_create(&specs[i], &censuses->items[i]));
  return RC_OK;
}

void rc_censuses_release(rc_censuses *censuses) {
  for (int i = 0; i < censuses->count; i++) rc_census_release(&censuses->items[i]);
  free(censuses->items);
  *censuses = (rc_censuses){0};
}

static bool is_recorded(const rc_recorder *recorder, const rc_census_spec *spec) {
  return spec->recall == recorder->recall && (spec->control || !recorder->driven);
}

static rc_span steps_of(const rc_recorder *recorder, const rc_census_spec *spec) {
  if (!recorder->driven) return (rc_span){spec->window_start, spec->window};
  const int places = recorder->room.count - spec->window + 1;
  return (rc_span){recorder->room.first + (int)(recorder->position * places), spec->window};
}

static rc_window *window_over(const rc_recorder *recorder, rc_span steps) {
  for (int i = 0; i < recorder->window_count; i++) {
    const struct rc_recorded_window *window = &recorder->windows[i];
    if (window->steps.first == steps.first && window->steps.count == steps.count)
      return window->states;
  }
  return NULL;
}

rc_status rc_recorder_begin(rc_recorder *recorder, const rc_group *group) {
  RC_ALLOCATE(recorder->windows, recorder->censuses->count);
  for (int i = 0; i < recorder->censuses->count; i++) {
    const rc_census_spec *spec = &recorder->censuses->items[i].spec;
    if (!is_recorded(recorder, spec) || window_over(recorder, steps_of(recorder, spec))) continue;
    struct rc_recorded_window *window = &recorder->windows[recorder->window_count++];
    window->steps = steps_of(recorder, spec);
    RC_TRY(rc_window_create(spec->nodes, spec->window, group, &window->states));
  }
  return RC_OK;
}

void rc_recorder_see(rc_recorder *recorder, int step, const double *state) {
  for (int i = 0; i < recorder->window_count; i++) {
    const rc_span steps = recorder->windows[i].steps;
    if (step >= steps.first && step < steps.first + steps.count)
      rc_window_add(recorder->windows[i].states, state);
  }
}

rc_status rc_recorder_count(rc_recorder *recorder, const rc_poll *poll, int32_t *labels) {
  for (int i = 0; i < recorder->censuses->count; i++) {
    rc_census *census = &recorder->censuses->items[i];
    const rc_census_spec *spec = &census->spec;
    if (!is_recorded(recorder, spec)) continue;
    rc_window *window = window_over(recorder, steps_of(recorder, spec));
    int32_t silent;
    RC_TRY(rc_window_cluster(window, &spec->clusters, poll, labels, &silent));
    RC_TRY(rc_cluster_histogram(spec->nodes, labels,
                                recorder->driven ? census->driven : census->trained));
    if (recorder->driven) continue;
    *census->silent = silent;
    if (!spec->spectra) continue;
    RC_TRY(rc_window_eigenvalues(window, census->eigenvalues));
    RC_TRY(rc_window_power_spectrum(window, census->power));
  }
  return RC_OK;
}

void rc_recorder_release(rc_recorder *recorder) {
  for (int i = 0; i < recorder->window_count; i++) rc_window_release(&recorder->windows[i].states);
  free(recorder->windows);
  *recorder = (rc_recorder){0};
}

size_t rc_recorder_bytes(int count, const rc_census_spec *specs, int group_size) {
  size_t of_recall[RC_MAX_RECALLS] = {0}, most = 0, spectra = 0;
  for (const rc_census_spec *spec = specs; spec < specs + count; spec++) {
    const rc_census_spec *twin = specs;
    while (twin->recall != spec->recall || twin->window != spec->window ||
           twin->window_start != spec->window_start)
      twin++;
    if (twin == spec)
      of_recall[spec->recall] += rc_window_bytes(spec->nodes, spec->window, group_size);
    most = RC_MAX(most, of_recall[spec->recall]);
    if (spec->spectra)
      spectra = RC_MAX(spectra, rc_window_eigenvalues_bytes(spec->nodes, spec->window, group_size));
  }
  return most + spectra;
}
