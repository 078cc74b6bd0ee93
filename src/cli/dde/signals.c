/* rc_dde signals: the drive and the modulations against time, for a waveform generator. */
#include <stdio.h>
#include <stdlib.h>

#include "cli/dde/commands.h"

typedef struct {
  int delay;
  bool quadratic;
} tap;

typedef struct {
  const rc_dde_network *network;
  rc_modulation linear, quadratic; /* of a loop that is closed through taps */
  bool ramp, held;
  int samples, tap_count;
  tap *taps;
  double *drive, *row;
  int64_t printed;
} waveform;

static void release_waveform(waveform *w) {
  rc_modulation_release(&w->linear);
  rc_modulation_release(&w->quadratic);
  free(w->taps);
  free(w->drive);
  free(w->row);
}

static void mark_delays(const rc_modulation *modulation, bool *used) {
  for (int d = 0; d < modulation->delay_count; d++) used[modulation->delay_steps[d]] = true;
}

static rc_status list_taps(waveform *w, bool any_open) {
  const int span = 2 * w->network->nodes;
  RC_AUTO bool *used = NULL;
  RC_ALLOCATE(used, 2 * span);
  for (int l = 0; any_open && l < w->network->layers; l++)
    mark_delays(&w->network->modulations[l], used);
  mark_delays(&w->linear, used);
  mark_delays(&w->quadratic, used + span);
  RC_ALLOCATE(w->taps, 2 * span);
  for (int k = 0; k < 2 * span; k++)
    if (used[k]) w->taps[w->tap_count++] = (tap){k % span, k >= span};
  return RC_OK;
}

static void print_header(const waveform *w) {
  printf("time,%s%sdrive", w->ramp ? "gate," : "",
         w->network->regime == RC_DDE_RESERVOIR ? "leak_tap," : "");
  for (int t = 0; t < w->tap_count; t++)
    printf(",%c%d", w->taps[t].quadratic ? 'Q' : 'M', w->taps[t].delay);
  for (int k = 1; w->held && k <= w->network->inputs; k++) printf(",in%d,out%d", k, k);
  if (w->held) printf(",square");
  printf("\n");
}

static void print_level(waveform *w, int columns) {
  const double step = w->network->timing.theta / (w->samples * (1 + w->ramp));
  for (int s = 0; s < w->samples; s++) {
    printf("%.15g,", (double)w->printed++ * step);
    rc_dde_print_row(columns, w->row);
  }
}

/* A NULL `input` closes the loop. */
static void print_cycle(waveform *w, int layer, const double *input) {
  const rc_dde_network *network = w->network;
  const rc_modulation *linear = input || w->held ? &network->modulations[layer] : &w->linear;
  rc_dde_drive(network, layer, input ? input : network->output_bias, w->drive);
  for (int i = 0; i < network->nodes && !ferror(stdout); i++) {
    int columns = 0;
    if (w->ramp) w->row[columns++] = 1;
    if (network->regime == RC_DDE_RESERVOIR) w->row[columns++] = 1 - network->leak;
    w->row[columns++] = w->drive[i];
    for (const tap *t = w->taps; t < w->taps + w->tap_count; t++)
      w->row[columns++] =
          t->quadratic && input
              ? 0
              : rc_modulation_height(t->quadratic ? &w->quadratic : linear, t->delay, i);
    for (int k = 0; w->held && k < network->inputs; k++) {
      w->row[columns++] = input ? 0 : rc_dde_input_weight(network, i, k);
      w->row[columns++] = rc_dde_output_weight(network, k, i);
    }
    if (w->held) w->row[columns++] = network->squared[i];
    print_level(w, columns);
    for (int c = 0; c < columns; c++) w->row[c] = 0;
    if (w->ramp) print_level(w, columns);
  }
}

static rc_status print_signals(const rc_arguments *arguments) {
  RC_SCOPED(rc_dde_loaded_release) rc_dde_loaded loaded = {0};
  RC_SCOPED(rc_dde_job_release) rc_dde_job job = {0};
  const rc_dde_network *network = &loaded.network;
  RC_SCOPED(release_waveform) waveform w = {.network = network, .samples = 1};
  w.ramp = rc_argument(arguments, "ramp");
  RC_TRY(rc_argument_integer(arguments, "samples", 1, RC_DDE_MAX_SUBSTEPS, &w.samples));
  RC_TRY(rc_dde_load(arguments, &loaded));
  RC_TRY(rc_dde_job_arguments(arguments, &loaded, &job));
  const int closed = job.plan.rows ? job.plan.closed : RC_MAX(job.plan.closed, 1);
  w.held = closed && network->loop == RC_DDE_HELD;
  if (closed)
    RC_TRY(w.held ? rc_dde_require_linear_loop(network)
                  : rc_dde_fold_closed_loop(network, &w.linear, &w.quadratic));
  RC_TRY(list_taps(&w, job.plan.rows > 0 || w.held));
  RC_ALLOCATE(w.drive, network->nodes);
  RC_ALLOCATE(w.row, w.tap_count + 2 * network->inputs + 4);
  print_header(&w);
  for (int row = 0; row < job.plan.rows; row++)
    for (int l = 0; l < network->layers; l++)
      print_cycle(&w, l, job.plan.inputs + (size_t)row * network->inputs);
  for (int cycle = 0; cycle < closed && !ferror(stdout); cycle++) print_cycle(&w, 0, NULL);
  return RC_OK;
}

const rc_command rc_dde_command_signals = {
    .name = "signals",
    .operands = "NET.h5",
    .summary = "Print the drive and the modulations against time as CSV.",
    .fewest_operands = 1,
    .most_operands = 1,
    .options = {RC_DDE_DRIVE_OPTIONS,
                {"theta", 0, "X", "the length of a slot"},
                {"ramp", 0, NULL, "for ramp and hold: half-slots, and a gate"},
                {"samples", 0, "S", "rows for each slot or half-slot (default 1)"},
                RC_DDE_REPLICA_OPTIONS},
    .run = print_signals};
