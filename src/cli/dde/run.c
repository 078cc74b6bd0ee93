/* rc_dde run: a network as one scalar signal, and how faithful that is. */
#include <math.h>

#include "cli/dde/judge.h"

static void print_csv(const rc_dde_network *network, const rc_dde_record *record) {
  const bool layered = network->regime == RC_DDE_FEED_FORWARD;
  printf("%s", layered ? "example" : "cycle");
  for (int o = 0; o < network->outputs; o++) printf(",y%d", o + 1);
  printf("\n");
  for (int row = 0; row < record->output_rows; row++) {
    printf("%d,", row + layered);
    rc_dde_print_row(network->outputs, record->outputs + (size_t)row * network->outputs);
  }
}

static void print_outcome(const rc_dde_network *network, const rc_dde_plan *plan,
                          const rc_dde_record *record) {
  enum { SHOWN = 6 };
  if (network->regime == RC_DDE_FEED_FORWARD)
    printf("examples   %d\n", plan->rows);
  else
    printf("cycles     %d open, %d closed\n", plan->rows, plan->closed);
  const double *last = record->outputs + (size_t)(record->output_rows - 1) * network->outputs;
  printf("output    ");
  for (int o = 0; o < RC_MIN(network->outputs, SHOWN); o++) printf(" %.9g", last[o]);
  printf("%s%s\n", network->outputs > SHOWN ? " ..." : "",
         record->output_rows > 1 ? " (the last; --csv prints all)" : "");
  if (rc_dde_is_target(network, plan->timing.scheme)) {
    printf("distance   none: this scheme is the target network\n");
    return;
  }
  printf("distance   %.3g from the target network", record->distance);
  if (plan->closed) printf(" in the first %d cycles, closed ones taken singly", record->compared);
  if (record->bound > 0) printf("; the bound is %.3g", record->bound);
  printf("\n");
}

static void print_pair(double distance, double bound) {
  printf("  %10.3e", distance);
  printf(isnan(bound) ? "        none" : "  %10.3e", bound);
}

static void print_sweep(const rc_dde_network *network, const rc_dde_sweep *sweep) {
  const bool map = !rc_dde_is_target(network, RC_DDE_MAP);
  if (!sweep->count) return;
  printf("\nDistance from the target network over %d open cycles\n", sweep->cycles);
  printf("alpha theta%s  continuous       bound\n", map ? "         map       bound" : "");
  for (int k = 0; k < sweep->count; k++) {
    printf("%11g", network->timing.alpha * sweep->theta[k]);
    if (map) print_pair(sweep->map.distance[k], sweep->map.bound[k]);
    print_pair(sweep->continuous.distance[k], sweep->continuous.bound[k]);
    printf("\n");
  }
}

static rc_status run(const rc_arguments *arguments) {
  RC_SCOPED(rc_output_release) rc_output output = {0};
  RC_SCOPED(rc_dde_loaded_release) rc_dde_loaded loaded = {0};
  RC_SCOPED(rc_dde_job_release) rc_dde_job job = {0};
  RC_SCOPED(rc_dde_judge_release) rc_dde_judge judge = {0};
  RC_SCOPED(rc_dde_record_release) rc_dde_record record = {0};
  rc_dde_network *network = &loaded.network;
  rc_dde_plan *plan = &job.plan;
  rc_dde_sweep sweep = {0};
  const bool csv = rc_argument(arguments, "csv");
  int cycles = 3;
  double largest = 32;
  RC_TRY(rc_argument_integer(arguments, "cycles", 1, RC_DDE_MAX_VALUES, &cycles));
  RC_TRY(rc_argument_real(arguments, "sweep", 0, 256, &largest));
  if (rc_argument(arguments, "output")) RC_TRY(rc_argument_output(arguments, &output));
  RC_TRY(rc_dde_load(arguments, &loaded));
  RC_TRY(rc_dde_job_arguments(arguments, &loaded, &job));
  if (job.task && !plan->rows) RC_TRY(rc_dde_judge_create(&loaded.origin, &judge));
  if (!plan->rows && !plan->closed) plan->closed = judge.steps;
  if (output.path[0]) plan->traced = RC_MAX(cycles, network->layers);

  RC_TRY(rc_dde_run(network, plan, &record));
  if (output.path[0] || !csv) {
    RC_TRY(rc_dde_sweep_theta(network, plan, &record, cycles, largest, &sweep));
    if (judge.steps && record.output_rows >= judge.steps)
      RC_TRY(rc_dde_judge_outputs(&judge, &loaded, job.task, record.outputs));
  }
  if (job.task)
    rc_units_restore(&job.task->units, network->outputs, record.output_rows, record.outputs);

  if (output.path[0])
    RC_TRY(rc_dde_write_run(&output, network, plan, &record, &sweep, &judge.forecast));
  if (csv) {
    print_csv(network, &record);
    return RC_OK;
  }
  RC_TRY(rc_dde_print_network(network));
  rc_dde_print_scheme(&plan->timing);
  rc_dde_print_readout(&loaded);
  print_outcome(network, plan, &record);
  if (judge.forecast.task) rc_dde_print_verdict(&judge.forecast);
  print_sweep(network, &sweep);
  return RC_OK;
}

const rc_command rc_dde_command_run = {
    .name = "run",
    .operands = "NET.h5",
    .summary = "Run the delay equation and compare it with its network. A replica forecasts.",
    .fewest_operands = 1,
    .most_operands = 1,
    .options = {RC_DDE_DRIVE_OPTIONS,
                RC_DDE_SCHEME_OPTIONS,
                {"csv", 0, NULL, "print every output in place of the summary"},
                RC_DDE_OUTPUT_OPTIONS("RUN.h5", "keep x(t), the outputs and the distances"),
                {"cycles", 0, "C", "of a series, to keep in RUN.h5 and to sweep (default 3)"},
                {"sweep", 0, "X", "the largest alpha theta to try (default 32; 0 for none)"},
                RC_DDE_REPLICA_OPTIONS},
    .run = run};
