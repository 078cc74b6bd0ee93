#include "cli/ensemble/parallel_command.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fingerprint.h"
#include "base/text.h"
#include "cli/stop_signal.h"
#include "kernels/kernel.h"
#include "matrix/own_matrix.h"
#include "result/matrices_file.h"
#include "result/recordings_file.h"

rc_status rc_name_result(const rc_arguments *arguments, char *path) {
  const char *given = rc_argument(arguments, "output");
  const char *name = basename(arguments->operands[0]), *dot = strrchr(name, '.');
  const int stem = dot && dot > name ? (int)(dot - name) : (int)strlen(name);
  const int length = given ? snprintf(path, PATH_MAX, "%s", given)
                           : snprintf(path, PATH_MAX, "%.*s.h5", stem, name);
  RC_REQUIRE(length < PATH_MAX, RC_BAD_INPUT, "the output's name is too long");
  return RC_OK;
}

static rc_status read_matrices(rc_parallel_command *command) {
  char result[PATH_MAX];
  RC_TRY(rc_name_result(command->arguments, result));
  RC_TRY(rc_matrices_read(command->study, result));
  if (command->world.rank > 0 || rc_argument(command->arguments, "quiet")) return RC_OK;
  const rc_study_matrix *matrices;
  for (int i = 0; i < rc_study_matrices(command->study, &matrices); i++) {
    const char *path = matrices[i].path;
    if (access(path, F_OK) != 0 && !strstr(path, ":/"))
      fprintf(stderr, "%s is gone, so its copy in %s is used.\n", path, result);
    else
      fprintf(stderr, "%s is read as %s.\n", path, matrices[i].own->note);
  }
  return RC_OK;
}

static rc_status read_study(rc_parallel_command *command) {
  const rc_arguments *arguments = command->arguments;
  RC_AUTO const char **overrides = NULL;
  RC_ALLOCATE(overrides, arguments->given_count);
  int count = 0;
  for (int i = 0; i < arguments->given_count; i++)
    if (!strcmp(arguments->given[i].name, "set")) overrides[count++] = arguments->given[i].value;
  RC_REQUIRE(!rc_h5_is_hdf5(arguments->operands[0]), RC_BAD_INPUT,
             "%s is an HDF5 file, not a study; 'rc_ensemble show' reads a result",
             arguments->operands[0]);
  RC_TRY(rc_study_read(arguments->operands[0], count, overrides, &command->study));
  RC_TRY(read_matrices(command));
  rc_study_point(command->study, 0, &command->settings);
  return rc_recordings_read(command->study, &command->recordings);
}

static rc_status compare_with_first_rank(const rc_world *world, const char *file,
                                         uint64_t fingerprint) {
  uint64_t first = fingerprint;
  rc_broadcast(world->all, &first, sizeof first);
  RC_REQUIRE(first == fingerprint, RC_BAD_INPUT, "%s is not the one that rank 0 reads", file);
  return RC_OK;
}

static rc_status fingerprint_text(const char *path, uint64_t *fingerprint) {
  RC_AUTO char *text = NULL;
  RC_TRY(rc_text_read(path, INT_MAX, &text));
  *fingerprint = rc_fingerprint_add(RC_FINGERPRINT_START, text, strlen(text));
  return RC_OK;
}

static rc_status agree_on_input(rc_world *world, rc_status status) {
  return rc_world_agree_on_files(world, status, "the study and its series");
}

/* Each rank reads them for itself, and another host may have other files of the same names. */
static rc_status read_same_inputs(rc_parallel_command *command) {
  rc_world *world = &command->world;
  const char *kernel, *path = command->arguments->operands[0];
  RC_TRY(rc_world_agree(world, rc_kernel_name(&kernel)));
  RC_TRY(agree_on_input(world, read_study(command)));
  if (world->size == 1) return RC_OK;
  uint64_t fingerprint = 0;
  RC_TRY(agree_on_input(world, fingerprint_text(path, &fingerprint)));
  RC_TRY(agree_on_input(world, compare_with_first_rank(world, path, fingerprint)));
  const rc_study_matrix *matrices;
  for (int i = 0; i < rc_study_matrices(command->study, &matrices); i++)
    RC_TRY(agree_on_input(
        world, compare_with_first_rank(world, matrices[i].path, matrices[i].own->fingerprint)));
  for (int i = 0; i < command->recordings.count; i++) {
    const struct rc_measured_series *series = &command->recordings.series[i];
    RC_TRY(
        agree_on_input(world, compare_with_first_rank(world, series->file, series->fingerprint)));
  }
  return RC_OK;
}

rc_status rc_spare_inputs(const rc_parallel_command *command, const char *output) {
  for (int i = 0; i < command->recordings.count; i++)
    RC_TRY(rc_output_spares(output, command->recordings.series[i].file));
  const rc_study_matrix *matrices;
  for (int i = 0; i < rc_study_matrices(command->study, &matrices); i++)
    RC_TRY(rc_output_spares(output, matrices[i].path));
  return rc_output_spares(output, command->arguments->operands[0]);
}

rc_status rc_run_on_all_ranks(const rc_arguments *arguments,
                              rc_status (*body)(rc_parallel_command *command)) {
  const volatile sig_atomic_t *asked_to_stop = rc_watch_stop_signal();
  const double start = rc_clock_now();
  rc_mpi_start();
  rc_parallel_command command = {.arguments = arguments, .world = rc_world_of(MPI_COMM_WORLD)};
  rc_status status = read_same_inputs(&command);
  if (status == RC_OK) {
    const double wall_time = command.settings.parallel.wall_time;
    command.stop =
        (rc_stop){asked_to_stop, wall_time > 0 ? start + wall_time : 0, getenv("RC_STOP_FILE")};
    status = body(&command);
  }
  if (status != RC_OK && !command.world.failed_together) {
    fprintf(stderr, "rc_ensemble: rank %d: %s\n", command.world.rank, rc_error_message());
    MPI_Abort(MPI_COMM_WORLD, RC_FAILED);
  }
  rc_recordings_release(&command.recordings);
  rc_study_release(&command.study);
  rc_world_release(&command.world);
  rc_mpi_end();
  return status;
}
