#include "result/draft.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/output.h"
#include "result/analysis_file.h"

static void add_text(uint64_t *key, const char *text) {
  *key = rc_fingerprint_add(*key, text, strlen(text) + 1);
}

rc_status rc_draft_begin(const rc_plan *plan, const rc_journal_index *journals, rc_draft *draft) {
  *draft = (rc_draft){.plan = plan, .journals = journals};
  RC_TRY(rc_record_list_create(plan, journals, &draft->records));
  /* The records of a draft are bare structs, which only the same program may read. */
  const size_t sizes[] = {sizeof(rc_recall_fit), sizeof(rc_size_scaling), sizeof(rc_places)};
  draft->key = rc_fingerprint_add(RC_FINGERPRINT_START, sizes, sizeof sizes);
  add_text(&draft->key, RC_VERSION);
  for (int row = 0; row < rc_measurement_count; row++)
    add_text(&draft->key, rc_measurements[row].name);
  for (size_t i = 0; i < draft->records.count; i++)
    draft->key = rc_fingerprint_join(draft->key, draft->records.entries[i].header.checksum);
  for (int axis = 0; axis < rc_study_axis_count(plan->study); axis++)
    add_text(&draft->key, rc_study_axis_key(plan->study, axis));
  for (int point = 0; point < plan->point_count; point++) {
    rc_settings settings;
    RC_AUTO char *text = NULL;
    rc_study_point(plan->study, point, &settings);
    settings.parallel.wall_time = 0; /* which may differ from try to try */
    RC_TRY(rc_settings_text(&settings, &text));
    add_text(&draft->key, text);
  }
  return RC_OK;
}

void rc_draft_release(rc_draft *draft) {
  rc_record_list_release(&draft->records);
}

static rc_status read_record(const rc_draft *draft, uint64_t key, int number, void *payload,
                             size_t room) {
  return rc_journal_index_read(draft->journals, rc_journal_index_find(draft->journals, key, number),
                               payload, room);
}

static int recalls_of(const rc_point_records *records) {
  return rc_recall_count(&records->experiment.settings);
}

void rc_draft_path(const rc_draft *draft, char path[PATH_MAX]) {
  snprintf(path, PATH_MAX, "%.4064s/draft-%016" PRIx64, draft->journals->folder, draft->state.id);
}

static double visit_drafts(const char *path, bool delete) {
  DIR *folder = opendir(path);
  double bytes = 0;
  struct stat about;
  for (const struct dirent *file; folder && (file = readdir(folder));) {
    if (strncmp(file->d_name, "draft-", strlen("draft-")) != 0) continue;
    if (fstatat(dirfd(folder), file->d_name, &about, 0) == 0)
      bytes += 512.0 * (double)about.st_blocks;
    if (delete) unlinkat(dirfd(folder), file->d_name, 0);
  }
  if (folder) closedir(folder);
  return bytes;
}

double rc_result_draft_bytes(const char *folder) {
  return visit_drafts(folder, false);
}

/* Changes when a user adds to the result that is being extended. */
static uint64_t stamp_of_earlier_result(const rc_draft *draft) {
  struct stat about;
  if (stat(draft->journals->result, &about) != 0) return 0;
  return rc_fingerprint_join(rc_fingerprint_join(about.st_size, about.st_mtim.tv_sec),
                             about.st_mtim.tv_nsec);
}

void rc_draft_find(rc_draft *draft) {
  const uint64_t stamp = stamp_of_earlier_result(draft);
  char path[PATH_MAX];
  bool usable = read_record(draft, ~draft->key, 0, &draft->state, sizeof draft->state) == RC_OK &&
                draft->state.earlier_result == stamp;
  for (int point = 0; usable && point < RC_MIN(draft->state.steps, draft->plan->point_count);
       point++)
    usable = rc_journal_index_find(draft->journals, draft->state.id, point);
  rc_draft_path(draft, path);
  if (usable && access(path, F_OK) == 0) return;
  rc_draft_discard(draft);
  memset(&draft->state, 0, sizeof draft->state);
  /* Never that of a draft that was lost, whose pieces the journals still call done. */
  draft->state.id = draft->key;
  add_text(&draft->state.id, rc_name_uniquely().text);
  draft->state.earlier_result = stamp;
}

static rc_status lay_out_point(const rc_draft *draft, hid_t file, int point,
                               rc_experiment *prepared, rc_journal *journal) {
  RC_SCOPED(rc_point_records_release) rc_point_records records;
  RC_SCOPED(rc_places_release) rc_places places = {0};
  RC_AUTO rc_recall_fit *fits = NULL;
  RC_TRY(rc_point_records_create(draft->plan, draft->journals, point, &records));
  RC_ALLOCATE(fits, recalls_of(&records));
  RC_ALLOCATE(places.links_before, records.networks);
  RC_TRY(read_record(draft, draft->key, point, fits, recalls_of(&records) * sizeof *fits));
  RC_TRY(rc_lay_out_point(file, &records, prepared, fits, &places));
  RC_TRY(rc_journal_append(journal, ~draft->state.id, point, 0, places.links_before,
                           records.networks * sizeof *places.links_before));
  const int pieces = places.networks.count ? 1 + records.networks : 0;
  return rc_journal_append(journal, draft->state.id, point, pieces, &places,
                           (char *)&places.recalls[recalls_of(&records)] - (char *)&places);
}

rc_status rc_draft_places(const rc_draft *draft, const rc_point_records *records,
                          rc_places *places) {
  RC_RESIZE(places->links_before, records->networks);
  RC_TRY(read_record(draft, ~draft->state.id, records->point, places->links_before,
                     records->networks * sizeof *places->links_before));
  return read_record(draft, draft->state.id, records->point, places,
                     offsetof(rc_places, links_before));
}

int rc_draft_pieces(const rc_draft *draft, int point) {
  return point == draft->plan->point_count
             ? draft->records.batches
             : rc_journal_index_find(draft->journals, draft->state.id, point)->header.tag;
}

static rc_status lay_out_scaling(const rc_draft *draft, hid_t file) {
  rc_settings settings;
  rc_study_point(draft->plan->study, 0, &settings);
  for (int task = 0; task < rc_plan_scaled_tasks(draft->plan); task++) {
    rc_size_scaling scaling;
    RC_TRY(
        read_record(draft, draft->key, draft->plan->point_count + task, &scaling, sizeof scaling));
    RC_TRY(rc_scaling_write(file, settings.tasks[task].name, &scaling));
  }
  return RC_OK;
}

static rc_status move(const char *from, const char *to) {
  RC_REQUIRE(rename(from, to) == 0, RC_FAILED, "cannot write %s: %s", to, strerror(errno));
  return RC_OK;
}

static rc_status put_away(const rc_draft *draft, const char *scratch, rc_journal *journal) {
  const int descriptor = open(scratch, O_RDONLY | O_CLOEXEC);
  const bool synced = descriptor >= 0 && fsync(descriptor) == 0;
  RC_REQUIRE(synced, RC_FAILED, "cannot write %s: %s", scratch, strerror(errno));
  close(descriptor);
  RC_TRY(rc_journal_append(journal, ~draft->key, 0, 0, &draft->state, sizeof draft->state));
  RC_TRY(rc_journal_sync(journal));
  char path[PATH_MAX];
  rc_draft_path(draft, path);
  return move(scratch, path);
}

/* The steps are the points, the scaling, the earlier result's points, and the rest of that. */
rc_status rc_draft_lay_out(rc_draft *draft, const char *scratch, int ranks, const rc_poll *poll,
                           rc_journal *journal) {
  RC_SCOPED(rc_result_release) rc_result old = {0};
  if (*draft->journals->result) RC_TRY(rc_result_open(draft->journals->result, &old));
  const int points = draft->plan->point_count,
            steps = points + 1 + (old.study ? rc_study_point_count(old.study) + 1 : 0);
  if (draft->state.steps == steps) return RC_OK;
  hid_t file = 0; /* not closed after a failure, which HDF5 may not survive */
  if (draft->state.steps == 0) {
    RC_TRY(rc_h5_create(scratch, &file));
    RC_TRY(rc_lay_out_root(file, draft->plan, draft->journals, ranks));
    RC_TRY(rc_lay_out_resume(file, &draft->records, &draft->state.resume_offset));
  } else {
    char path[PATH_MAX];
    rc_draft_path(draft, path);
    RC_TRY(move(path, scratch));
    RC_TRY(rc_h5_reopen(scratch, &file));
  }
  RC_SCOPED(rc_experiment_release) rc_experiment prepared = {0};
  do {
    const int step = draft->state.steps++;
    RC_TRY(step < points ? lay_out_point(draft, file, step, &prepared, journal)
           : step == points
               ? lay_out_scaling(draft, file)
               : rc_carry_over(&old, step + 1 < steps ? step - points - 1 : -1, draft->plan, file));
  } while (draft->state.steps < steps && rc_poll_call(poll) == RC_OK);
  RC_TRY(rc_h5_close(&file));
  RC_TRY(put_away(draft, scratch, journal));
  return draft->state.steps == steps ? RC_OK : rc_poll_call(poll);
}

void rc_draft_discard(const rc_draft *draft) {
  visit_drafts(draft->journals->folder, true);
}

rc_status rc_draft_finish(const rc_draft *draft, const char *path) {
  RC_REQUIRE(draft->state.earlier_result == stamp_of_earlier_result(draft), RC_STOPPED,
             "%s changed while it was being extended; the same command takes the change in",
             draft->journals->result);
  char own[PATH_MAX];
  rc_draft_path(draft, own);
  return move(own, path);
}
