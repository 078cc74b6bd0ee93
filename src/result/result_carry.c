/* What users added to a result goes with it when it is extended: all that the earlier file holds
 * and the new one lacks, but for what only some studies write. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/names.h"
#include "criticality/signatures.h"
#include "fit/analysis_fields.h"
#include "result/measurements_file.h"
#include "result/result_write.h"

typedef struct {
  char text[1024];
} place;

typedef struct {
  const rc_result *old;
  hid_t file;
  enum { POINT, REST, BOTH } wanted; /* of a root that is a point too */
  place from, to;                    /* without the slash that the root would be */
  bool gone;                         /* from the new result, so that `to` is under /former */
  rc_status status;
} walk;

/* The paths of our objects and, after an @, of our attributes, that a new result may lack,
 * beside those that follow from the tables of measurements and of fits. */
#define NAME "+([!/@])"
#define TASK "@(tasks/" NAME "|switch)"
#define OF_POINT "?(/points/+([0-9]))"
static const char *const POINT_GROUPS = "/@(attempts|replicas|tasks|switch|networks)";
static const char *const OPTIONAL[] = {
    "/points?(/+([0-9])|\\@axis_+([0-9]))", "/series?(/" NAME "?(/values))", "/scaling?(/" NAME ")",
    OF_POINT "\\@@(error|diagnosis|acceptance|complete)",
    OF_POINT "/" TASK "/example?(\\@attempt|/@(forecast|truth|states|labels|checksums))"};

static bool matches(const char *pattern, const char *path) {
  return fnmatch(pattern, path, FNM_EXTMATCH) == 0;
}

static bool is_figure(const rc_figure *fields, const char *name) {
  for (; fields->name; fields++)
    if (!strcmp(fields->name, name) || (fields->members && is_figure(fields->members, name)))
      return true;
  return false;
}

/* Which of these a result has depends on what could be measured. */
#define OF_SIGNATURES                                                                              \
  "/@(shifted|difference|curves|notes|avalanches|coarse_graining|branching_ratio|one_step_slope|"  \
  "participation_ratio)?(/*)"
#define OF_FINDINGS "longest_lag|has_memory"

static bool is_signature(const walk *at, char separator, const char *name, const char *path) {
  if (separator == '/') return matches(OF_POINT "/" TASK OF_SIGNATURES, path);
  if (matches(OF_POINT "/" TASK, at->from.text))
    return matches("@(blocks|conclusion|verdict|" OF_FINDINGS ")", name) &&
           H5Aexists_by_name(at->old->file, at->from.text, "blocks", H5P_DEFAULT) > 0 &&
           H5Aexists_by_name(at->old->file, at->from.text, "conclusion", H5P_DEFAULT) > 0;
  if (!matches(OF_POINT "/" TASK OF_SIGNATURES, at->from.text)) return false;
  if (rc_name_index(rc_measure_names, name) >= 0) return true;
  return matches("@(value|?(ci_)@(low|high)|count|ks_distance|power_law|intervals|" OF_FINDINGS ")",
                 name);
}

static bool is_optional(const walk *at, char separator, const char *name) {
  place path;
  snprintf(path.text, sizeof path.text, "%.700s%c%.300s", at->from.text, separator, name);
  for (int i = 0; i < RC_COUNT(OPTIONAL); i++)
    if (matches(OPTIONAL[i], path.text)) return true;
  if (is_signature(at, separator, name, path.text)) return true;
  for (char *slash = path.text; separator == '/' && (slash = strchr(slash + 1, '/'));) {
    *slash = 0;
    if (matches(OF_POINT "/" TASK, path.text) && rc_measurements_own(slash + 1)) return true;
    *slash = '/';
  }
  for (int axis = 0; axis < rc_study_axis_count(at->old->study); axis++)
    if (separator == '@' && matches("/points/+([0-9])", at->from.text) &&
        !strcmp(name, rc_study_axis_key(at->old->study, axis)))
      return true;
  if (separator == '@' && !at->gone) return false;
  return (matches(OF_POINT "/" TASK "/fit?(/*)", at->from.text) &&
          is_figure(rc_analysis_fields, name)) ||
         (matches("/scaling/*", at->from.text) && is_figure(rc_scaling_fields, name));
}

/* A group stands in for one of our objects that is gone. */
static rc_status open_target(const walk *at, hid_t *target) {
  return rc_h5_open_or_create_group(at->file, *at->to.text ? at->to.text : "/", target);
}

static rc_status copy_attribute(const walk *at, hid_t object, const char *name) {
  RC_H5 hid_t target = 0, old = H5Aopen(object, name, H5P_DEFAULT), stored = H5Aget_type(old),
              type = H5Tcopy(stored), space = H5Aget_space(old),
              creation = H5Aget_create_plist(old);
  RC_REQUIRE(space >= 0, RC_BAD_INPUT, "the attribute '%s' is damaged", name);
  RC_TRY(open_target(at, &target));
  RC_AUTO char *values = NULL;
  RC_ALLOCATE(values, H5Sget_simple_extent_npoints(space) * H5Tget_size(type));
  RC_REQUIRE(H5Aread(old, type, values) >= 0, RC_BAD_INPUT, "the attribute '%s' is damaged", name);
  RC_H5 hid_t copy = H5Acreate2(target, name, type, space, creation, H5P_DEFAULT);
  const bool written = copy >= 0 && H5Awrite(copy, type, values) >= 0;
  H5Dvlen_reclaim(type, space, H5P_DEFAULT, values);
  RC_REQUIRE(written, RC_FAILED, "cannot write the attribute '%s'", name);
  return RC_OK;
}

static herr_t carry_attribute(hid_t object, const char *name, const H5A_info_t *info, void *data) {
  (void)info;
  walk *at = data;
  const char *target = *at->to.text ? at->to.text : "/";
  if (H5Aexists_by_name(at->file, target, name, H5P_DEFAULT) > 0 || is_optional(at, '@', name) ||
      (H5Iget_type(object) == H5I_DATASET && matches("@(description|units|checksum_column)", name)))
    return 0;
  at->status = copy_attribute(at, object, name);
  return at->status != RC_OK;
}

static rc_status copy_link(const walk *at, hid_t group, const char *name, const H5L_info_t *link) {
  RC_H5 hid_t target = 0, copying = H5Pcreate(H5P_OBJECT_COPY);
  RC_TRY(open_target(at, &target));
  RC_AUTO char *free_name = NULL;
  RC_ALLOCATE(free_name, strlen(name) + 32);
  sprintf(free_name, "%s", name);
  for (int n = 1; H5Lexists(target, free_name, H5P_DEFAULT) > 0; n++)
    sprintf(free_name, "%s.%d", name, n); /* the result has come to need the name */
  herr_t copied;
  if (link->type == H5L_TYPE_HARD) {
    H5Pset_copy_object(copying, H5O_COPY_EXPAND_REFERENCE_FLAG);
    copied = H5Ocopy(group, name, target, free_name, copying, H5P_DEFAULT);
  } else {
    RC_AUTO char *value = NULL;
    RC_ALLOCATE(value, link->u.val_size);
    H5Lget_val(group, name, value, link->u.val_size, H5P_DEFAULT);
    copied = link->type == H5L_TYPE_SOFT
                 ? H5Lcreate_soft(value, target, free_name, H5P_DEFAULT, H5P_DEFAULT)
                 : H5Lcreate_ud(target, free_name, link->type, value, link->u.val_size, H5P_DEFAULT,
                                H5P_DEFAULT);
  }
  RC_REQUIRE(copied >= 0, RC_FAILED, "cannot write '%s/%s', which was added to %s", at->from.text,
             name, at->old->path);
  return RC_OK;
}

static rc_status carry_object(walk at);

static walk as_gone(walk at) {
  at.gone = true;
  snprintf(at.to.text, sizeof at.to.text, "/former%.1010s", at.from.text);
  return at;
}

static rc_status carry_member(const walk *at, hid_t group, const char *name,
                              const H5L_info_t *link) {
  walk inner = {at->old, at->file, BOTH, .gone = at->gone};
  snprintf(inner.from.text, sizeof inner.from.text, "%.700s/%.300s", at->from.text, name);
  snprintf(inner.to.text, sizeof inner.to.text, "%.700s/%.300s", at->to.text, name);
  const bool is_sweep = rc_study_axis_count(at->old->study) > 0,
             of_point = !is_sweep && matches(POINT_GROUPS, inner.from.text);
  if ((at->wanted != BOTH && of_point != (at->wanted == POINT)) ||
      (is_sweep && matches("/points/+([0-9])", inner.from.text) &&
       strtol(name, NULL, 10) < rc_study_point_count(at->old->study)))
    return RC_OK; /* it has a walk of its own */
  if (link->type != H5L_TYPE_HARD) return copy_link(at, group, name, link);
  RC_H5 hid_t object = 0;
  RC_TRY_IN(rc_h5_open_object(at->old->file, inner.from.text, &object), at->old->path);
  RC_H5 hid_t successor = H5Oopen(at->file, inner.to.text, H5P_DEFAULT);
  const bool merges = H5Iget_type(successor) == H5Iget_type(object) &&
                      (H5Iget_type(object) == H5I_GROUP || rc_looks_like_ours(object));
  if (merges) return carry_object(inner);
  if (!is_optional(at, '/', name) || !rc_looks_like_ours(object))
    return copy_link(at, group, name, link);
  return carry_object(as_gone(inner));
}

static herr_t carry_link(hid_t group, const char *name, const H5L_info_t *link, void *data) {
  walk *at = data;
  at->status = carry_member(at, group, name, link);
  return at->status != RC_OK;
}

static rc_status carry_object(walk at) {
  RC_H5 hid_t object = 0;
  const char *path = *at.from.text ? at.from.text : "/";
  RC_TRY_IN(rc_h5_open_object(at.old->file, path, &object), at.old->path);
  const bool whole = (at.wanted == POINT || H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_NATIVE, NULL,
                                                        carry_attribute, &at) == 0) &&
                     (H5Iget_type(object) != H5I_GROUP ||
                      H5Literate(object, H5_INDEX_NAME, H5_ITER_INC, NULL, carry_link, &at) == 0);
  RC_TRY(at.status);
  RC_REQUIRE(whole, RC_BAD_INPUT, "%s: '%s' is damaged", at.old->path, path);
  return RC_OK;
}

/* Of the points that share the old one's attempts, that with most of its swept values; or -1. */
static rc_status find_successor(const rc_result *old, int point, const rc_plan *plan, int *best) {
  uint64_t fingerprint;
  RC_TRY(rc_h5_read_slab(
      old->file, (rc_slab){"fingerprints", H5T_NATIVE_UINT64, {point}, RC_SHAPE(1)}, &fingerprint));
  *best = -1;
  for (int new = 0, most = -1; new < plan->point_count; new ++) {
    if (plan->families[plan->family_of[new]].fingerprint != fingerprint) continue;
    int shared = 0;
    for (int a = 0; a < rc_study_axis_count(old->study); a++)
      for (int b = 0; b < rc_study_axis_count(plan->study); b++)
        shared += !strcmp(rc_study_axis_key(old->study, a), rc_study_axis_key(plan->study, b)) &&
                  !strcmp(rc_study_axis_value(old->study, a, point),
                          rc_study_axis_value(plan->study, b, new));
    if (shared > most) most = shared, *best = new;
  }
  return RC_OK;
}

static place place_of(const rc_study *study, int point) {
  place path = {""};
  if (rc_study_axis_count(study) > 0)
    snprintf(path.text, sizeof path.text, "%s", rc_result_point_path(study, point).text);
  return path;
}

rc_status rc_carry_over(const rc_result *old, int point, const rc_plan *plan, hid_t file) {
  walk at = {.old = old, .file = file, .wanted = REST};
  if (point < 0) return carry_object(at);
  int successor;
  RC_TRY_IN(find_successor(old, point, plan, &successor), old->path);
  at.from = place_of(old->study, point);
  at.wanted = *at.from.text ? BOTH : POINT;
  if (successor < 0) return carry_object(as_gone(at));
  at.to = place_of(plan->study, successor);
  return carry_object(at);
}
