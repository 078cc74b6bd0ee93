/* The networks of a study: its own matrices, and settings that no point's network would heed. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "config/study_parts.h"
#include "matrix/own_matrix.h"

enum { OWN_MATRIX = 1 << 16, BY_DEGREE = 1 << 17, DRAWN = ~OWN_MATRIX };
#define KIND(name) (1 << RC_TOPOLOGY_##name)

/* Presets give the settings that are `common`, so those are in the way only when swept. */
static const struct {
  const char *name, *needs;
  int heeded_by;
  bool common;
} parameters[] = {{"nodes", "no reservoir.matrix", DRAWN, true},
                  {"symmetric", "no reservoir.matrix", DRAWN, true},
                  {"strengths", "no reservoir.matrix", DRAWN, false},
                  {"density", "the topology random, and no degree or matrix", KIND(RANDOM), true},
                  {"degree", "a topology other than delays", DRAWN & ~KIND(DELAYS), false},
                  {"rewiring", "the topology small_world", KIND(SMALL_WORLD), false},
                  {"degree_exponent", "the topology scale_free", KIND(SCALE_FREE), false},
                  {"modules", "the topology modular", KIND(MODULAR), false},
                  {"mixing", "the topology modular", KIND(MODULAR), false},
                  {"delays", "the topology delays", KIND(DELAYS), false}};

static int parameter_of(const rc_setting *setting) {
  for (int i = 0; i < RC_COUNT(parameters); i++)
    if (rc_setting_is_in(setting, "reservoir") && !strcmp(setting->name, parameters[i].name))
      return i;
  return -1;
}

bool rc_setting_is_heeded(const rc_setting *setting, const rc_settings *settings) {
  const rc_topology *topology = &settings->reservoir.topology;
  int kind = 1 << topology->kind;
  if (kind == KIND(RANDOM) && topology->degree > 0) kind = BY_DEGREE;
  if (settings->reservoir.matrix) kind = OWN_MATRIX;
  return parameter_of(setting) < 0 || (parameters[parameter_of(setting)].heeded_by & kind);
}

rc_status rc_study_refuse_unheeded(const rc_study *study) {
  for (const rc_study_entry *entry = study->entries; entry; entry = entry->next) {
    const rc_setting *setting = entry->key.setting;
    const int which = parameter_of(setting);
    if (which < 0 || entry->is_replaced || entry->kind == RC_ENTRY_RANGE) continue;
    char buffer[RC_NUMBER_TEXT];
    bool harmless =
        entry->kind == RC_ENTRY_SETTING &&
        (parameters[which].common ||
         !strcmp(rc_settings_value(&study->base, &entry->key, buffer), setting->initial));
    for (int point = 0; !harmless && point < study->point_count; point++)
      harmless = rc_setting_is_heeded(setting, study->points[point]);
    if (!harmless)
      return rc_entry_explain(
          study, entry,
          RC_FAIL(RC_BAD_INPUT, "this would have no effect: it needs %s", parameters[which].needs));
  }
  return RC_OK;
}

static const rc_study_matrix *find_matrix(const rc_study *study, const char *path) {
  for (int i = 0; i < study->matrix_count; i++)
    if (!strcmp(study->matrices[i].path, path)) return &study->matrices[i];
  return NULL;
}

rc_status rc_study_load_matrices(rc_study *study, rc_matrix_loader *load, void *context) {
  const bool symmetric = study->base.reservoir.symmetric;
  const bool said = rc_study_gives(study, "reservoir", RC_NO_TASK, "symmetric");
  RC_ALLOCATE(study->matrices, study->point_count);
  for (int point = 0; point < study->point_count; point++) {
    rc_settings *settings = study->points[point];
    const char *path = settings->reservoir.matrix;
    if (!path) continue;
    if (!find_matrix(study, path)) {
      rc_study_matrix *added = &study->matrices[study->matrix_count++];
      added->path = path;
      RC_ALLOCATE(added->own, 1);
      RC_TRY(load(context, path, said ? &symmetric : NULL, added->own));
    }
    const rc_own_matrix *own = find_matrix(study, path)->own;
    RC_REQUIRE(
        own->radius > 0 || settings->reservoir.spectral_radius == 0, RC_BAD_INPUT,
        "%s has spectral radius 0, so no gain can scale it to reservoir.spectral_radius: its "
        "links form no loop, or their loops cancel. If they are meant to act both ways, "
        "give both, or list each once and set reservoir.symmetric = true",
        path);
    rc_settings_follow_matrix(own, settings);
    if (path == study->base.reservoir.matrix) rc_settings_follow_matrix(own, &study->base);
    RC_TRY(rc_study_check_point(study, settings, settings));
  }
  return RC_OK;
}

int rc_study_matrices(const rc_study *study, const rc_study_matrix **matrices) {
  *matrices = study->matrices;
  return study->matrix_count;
}

void rc_study_release_matrices(rc_study *study) {
  for (int i = 0; i < study->matrix_count; i++) {
    if (study->matrices[i].own) rc_own_matrix_release(study->matrices[i].own);
    free(study->matrices[i].own);
  }
  free(study->matrices);
}
