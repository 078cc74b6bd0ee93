#include "cli/ensemble/parallel_command.h"

#include <stdlib.h>
#include <string.h>

#include "rc/clock.h"
#include "rc/kernel.h"
#include "rc/measurements_file.h"

static volatile sig_atomic_t asked_to_stop;

static void note_signal(int number) {
  (void)number;
  asked_to_stop = 1;
}

static rc_status read_study(rc_parallel_command *command) {
  const rc_arguments *arguments = command->arguments;
  RC_AUTO const char **overrides = NULL;
  RC_ALLOCATE(overrides, arguments->given_count);
  int count = 0;
  for (int i = 0; i < arguments->given_count; i++)
    if (!strcmp(arguments->given[i].name, "set")) overrides[count++] = arguments->given[i].value;
  const char *kernel;
  RC_TRY(rc_kernel_name(&kernel));
  RC_REQUIRE(!rc_h5_is_hdf5(arguments->operands[0]), RC_BAD_INPUT,
             "%s is an HDF5 file, not a study; 'rc_ensemble show' reads a result",
             arguments->operands[0]);
  RC_TRY(rc_study_read(arguments->operands[0], count, overrides, &command->study));
  rc_study_point(command->study, 0, &command->settings);
  return rc_measurements_read(command->study, &command->measurements);
}

rc_status rc_spare_inputs(const rc_parallel_command *command, const char *output) {
  for (int i = 0; i < command->measurements.count; i++)
    RC_TRY(rc_output_spares(output, command->measurements.series[i].file));
  return rc_output_spares(output, command->arguments->operands[0]);
}

rc_status rc_run_on_all_ranks(const rc_arguments *arguments,
                              rc_status (*body)(rc_parallel_command *command)) {
  /* First of all, since an unhandled SIGUSR1 kills. */
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = note_signal, .sa_flags = SA_RESTART}, NULL);
  const double start = rc_clock_now();
  rc_mpi_start();
  rc_parallel_command command = {.arguments = arguments, .world = rc_world_of(MPI_COMM_WORLD)};
  rc_status status = rc_world_agree(&command.world, read_study(&command));
  if (status == RC_OK) {
    const double wall_time = command.settings.parallel.wall_time;
    command.stop =
        (rc_stop){&asked_to_stop, wall_time > 0 ? start + wall_time : 0, getenv("RC_STOP_FILE")};
    status = body(&command);
  }
  if (status != RC_OK && !command.world.failed_together) {
    fprintf(stderr, "rc_ensemble: rank %d: %s\n", command.world.rank, rc_error_message());
    MPI_Abort(MPI_COMM_WORLD, RC_FAILED);
  }
  rc_measurements_release(&command.measurements);
  rc_study_release(&command.study);
  rc_world_release(&command.world);
  rc_mpi_end();
  return status;
}
