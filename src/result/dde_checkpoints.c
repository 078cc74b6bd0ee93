#include "result/dde_checkpoints.h"

#include <math.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fingerprint.h"
#include "result/dde_parts.h"

/* A kill loses a tenth of the run, within these bounds in seconds, unless saving that often would
 * take more than its share of the time. */
static const double LOST_SHARE = 0.1, SHORTEST_GAP = 0.1, LONGEST_GAP = 60, SAVING_SHARE = 0.02;

static rc_status compare_manifest(const char *path, const rc_dde_figure *options,
                                  uint64_t examples) {
  RC_H5 hid_t file = 0;
  int64_t old_examples;
  RC_TRY(rc_h5_open(path, &file));
  RC_REQUIRE(rc_h5_get_integer(file, "examples", &old_examples) == RC_OK, RC_BAD_INPUT,
             "it is a study or a search");
  RC_REQUIRE((uint64_t)old_examples == examples, RC_BAD_INPUT, "its examples were other ones");
  for (; options->name; options++) {
    double old;
    RC_TRY(rc_h5_get_real(file, options->name, &old));
    RC_REQUIRE(old == options->value, RC_BAD_INPUT, "its --%s was another", options->name);
  }
  return RC_OK;
}

static rc_status write_manifest(const rc_workspace *workspace, const char *path,
                                const rc_dde_figure *options, uint64_t examples) {
  RC_SCOPED(rc_output_release) rc_output output;
  rc_workspace_output(workspace, path, &output);
  RC_H5 hid_t file = 0;
  RC_TRY(rc_dde_create_file(&output, "dde_training", &file));
  RC_TRY(rc_h5_set_integer(file, "examples", (int64_t)examples));
  RC_TRY(rc_dde_set_figures(file, options));
  return rc_dde_finish_file(&output, &file);
}

static void remove_journal(const rc_dde_checkpoints *self, int run) {
  unlink(rc_journal_named(self->workspace.folder, run, 0).path);
}

/* A kill can leave the one before the last checkpoint, or half of the one after it. */
static void keep_last_checkpoint(rc_dde_checkpoints *self) {
  const rc_entry *last = rc_journal_index_find(&self->journals, self->fingerprint, 0);
  if (!last) {
    rc_workspace_clear(&self->workspace);
    return;
  }
  self->last_run = last->run;
  remove_journal(self, last->run - 1);
  remove_journal(self, last->run + 1);
}

rc_status rc_dde_checkpoints_adopt(rc_dde_checkpoints *self, const rc_dde_recipe *recipe,
                                   const rc_examples *examples, bool force) {
  const rc_dde_figure options[] = {{"nodes", recipe->nodes},
                                   {"layers", recipe->layers},
                                   {"delays", recipe->delays},
                                   {"activation", recipe->activation},
                                   {"input-activation", recipe->input_activation},
                                   {"scheme", recipe->timing.scheme},
                                   {"substeps", recipe->timing.substeps},
                                   {"alpha", recipe->timing.alpha},
                                   {"theta", recipe->timing.theta},
                                   {"epochs", recipe->epochs},
                                   {"batch", recipe->batch},
                                   {"rate", recipe->rate},
                                   {"decay", recipe->decay},
                                   {"noise", recipe->noise},
                                   {"validation", recipe->validation},
                                   {"seed", (double)recipe->seed},
                                   {0}};
  const uint64_t data = rc_examples_fingerprint(examples);
  self->fingerprint = self->examples = data;
  for (const rc_dde_figure *option = options; option->name; option++)
    self->fingerprint = rc_fingerprint_add(self->fingerprint, &option->value, sizeof option->value);
  char manifest[PATH_MAX];
  rc_workspace_manifest(&self->workspace, manifest);
  RC_TRY(rc_journal_index_scan(self->workspace.folder, NULL, &self->journals));
  const bool foreign =
      self->journals.count && !rc_journal_index_find(&self->journals, self->fingerprint, 0);
  if (foreign && !force) {
    rc_error_set("it is of another training");
    compare_manifest(manifest, options, data); /* for a message that says more */
    return RC_FAIL(RC_BAD_INPUT,
                   "the unfinished work in %s is in the way: %s. Choose another output with -o, or "
                   "give --force to discard it",
                   self->workspace.folder, rc_error_message());
  }
  keep_last_checkpoint(self);
  return write_manifest(&self->workspace, manifest, options, data);
}

static rc_status restore(void *context, void *state, size_t bytes) {
  rc_dde_checkpoints *self = context;
  self->start = rc_clock_now();
  self->due = self->start + SHORTEST_GAP;
  const rc_entry *last = rc_journal_index_find(&self->journals, self->fingerprint, 0);
  return last ? rc_journal_index_read(&self->journals, last, state, bytes) : RC_OK;
}

static bool is_due(void *context) {
  const rc_dde_checkpoints *self = context;
  return *self->asked_to_stop || rc_clock_now() >= self->due;
}

static rc_status write_journal(const rc_dde_checkpoints *self, const void *state, size_t bytes) {
  RC_SCOPED(rc_journal_release)
  rc_journal journal = rc_journal_named(self->workspace.folder, self->last_run + 1, 0);
  RC_TRY(rc_journal_append(&journal, self->fingerprint, 0, 0, state, bytes));
  return rc_journal_sync(&journal);
}

static rc_status save(void *context, const void *state, size_t bytes) {
  rc_dde_checkpoints *self = context;
  const double before = rc_clock_now();
  const rc_status status = write_journal(self, state, bytes);
  remove_journal(self, status == RC_OK ? self->last_run++ : self->last_run + 1);
  RC_REQUIRE(status == RC_OK, status, "%s; with room on the disk, the same command resumes",
             rc_error_message());
  const double now = rc_clock_now();
  const double gap = fmin(fmax(LOST_SHARE * (now - self->start), SHORTEST_GAP), LONGEST_GAP);
  self->due = now + fmax(gap, (now - before) / SAVING_SHARE);
  RC_REQUIRE(!*self->asked_to_stop, RC_STOPPED, "stopped early; the same command resumes");
  return RC_OK;
}

rc_dde_keeper rc_dde_checkpoints_keeper(rc_dde_checkpoints *checkpoints) {
  return (rc_dde_keeper){checkpoints, restore, is_due, save};
}

void rc_dde_checkpoints_release(rc_dde_checkpoints *checkpoints) {
  rc_journal_index_release(&checkpoints->journals);
  rc_workspace_release(&checkpoints->workspace);
}
