/* rc_dde train and test: the delay equation as a classifier. */
#include <math.h>
#include <stdio.h>

#include "cli/dde/commands.h"
#include "cli/stop_signal.h"
#include "result/dde_checkpoints.h"
#include "table/dde_examples.h"

// clang-format off
#define TABLE_OPTIONS                                                                              \
  {"columns", 0, "LIST", "the columns of a table to read (default: all)"},                         \
  {"label-column", 0, "NAME", "or number among those (default: 'label', else the last)"}
// clang-format on

/* From the operands that follow the first `skipped`. */
static rc_status read_examples(const rc_arguments *arguments, int skipped, rc_examples *examples) {
  char *const *paths = arguments->operands + skipped;
  if (arguments->operand_count - skipped == 1) {
    RC_REQUIRE(!rc_is_idx(paths[0]), RC_BAD_INPUT,
               "%s is an IDX file, and those come in pairs: give the images, then the labels",
               paths[0]);
    return rc_examples_read_table(paths[0], rc_argument(arguments, "columns"),
                                  rc_argument(arguments, "label-column"), examples);
  }
  RC_TRY(rc_dde_refuse_options(arguments, (const char *[]){"columns", "label-column", NULL},
                               "is for a table, not for IDX files"));
  return rc_examples_read_idx(paths[0], paths[1], examples);
}

static rc_status read_recipe(const rc_arguments *arguments, rc_dde_recipe *recipe) {
  int seed = (int)recipe->seed;
  RC_TRY(rc_argument_integer(arguments, "nodes", 1, RC_DDE_MAX_NODES, &recipe->nodes));
  RC_TRY(rc_argument_integer(arguments, "layers", 1, RC_DDE_MAX_LAYERS, &recipe->layers));
  RC_TRY(rc_argument_integer(arguments, "delays", 1, 2 * recipe->nodes - 1, &recipe->delays));
  RC_TRY(rc_argument_integer(arguments, "epochs", 1, 1000000, &recipe->epochs));
  RC_TRY(rc_argument_integer(arguments, "batch", 1, 65536, &recipe->batch));
  RC_TRY(rc_argument_real(arguments, "rate", 1e-9, 1, &recipe->rate));
  RC_TRY(rc_argument_real(arguments, "decay", 0, 1 / recipe->rate, &recipe->decay));
  RC_TRY(rc_argument_real(arguments, "noise", 0, 100, &recipe->noise));
  RC_TRY(rc_argument_real(arguments, "validation", 0, 0.9, &recipe->validation));
  RC_TRY(rc_argument_integer(arguments, "seed", 0, INT32_MAX, &seed));
  recipe->seed = seed;
  RC_TRY(rc_dde_activation_arguments(arguments, &recipe->activation, &recipe->input_activation));
  return rc_dde_timing_arguments(arguments, &recipe->timing);
}

static void print_progress(const rc_dde_epoch *epoch) {
  enum { MOST_LINES = 50 };
  const int every = (epoch->epochs + MOST_LINES - 1) / MOST_LINES;
  if (epoch->epoch % every && epoch->epoch < epoch->epochs) return;
  fprintf(stderr, "epoch %d of %d: loss %.4f, accuracy %.2f%%", epoch->epoch, epoch->epochs,
          rc_dde_mean_loss(epoch->training), 100 * rc_dde_accuracy(epoch->training));
  if (epoch->validation.count)
    fprintf(stderr, "; validation %.4f, %.2f%%", rc_dde_mean_loss(epoch->validation),
            100 * rc_dde_accuracy(epoch->validation));
  fprintf(stderr, "\n");
}

static rc_status print_score(const rc_dde_network *network, const char *name, rc_dde_score score) {
  RC_TRY(rc_dde_print_network(network));
  rc_dde_print_scheme(&network->timing);
  if (score.count)
    printf("%-10s %.2f%% (%d of %d), loss %.6f\n", name, 100 * rc_dde_accuracy(score),
           score.correct, score.count, rc_dde_mean_loss(score));
  return RC_OK;
}

/* The output is checked again under the lock, since the job that held it may have written one. */
static rc_status claim_output(const rc_arguments *arguments, rc_workspace *workspace,
                              rc_output *output) {
  RC_TRY(rc_argument_output(arguments, output));
  RC_TRY(rc_workspace_claim(output->path, workspace));
  RC_TRY(rc_argument_output(arguments, output));
  rc_workspace_scratch(workspace, output->temporary);
  return RC_OK;
}

static bool has_diverged(const rc_dde_history *history) {
  for (int e = 0; e < history->epoch_count; e++)
    if (!isfinite(history->epochs[e].training.loss)) return true;
  return false;
}

static rc_status train(const rc_arguments *arguments) {
  RC_SCOPED(rc_dde_checkpoints_release)
  rc_dde_checkpoints checkpoints = {.asked_to_stop = rc_watch_stop_signal()};
  RC_SCOPED(rc_output_release) rc_output output = {0};
  RC_SCOPED(rc_examples_release) rc_examples examples = {0};
  RC_SCOPED(rc_dde_network_release) rc_dde_network network = {0};
  RC_SCOPED(rc_dde_history_release) rc_dde_history history = {0};
  rc_dde_recipe recipe = rc_dde_default_recipe(arguments->operand_count == 2);
  RC_TRY(read_recipe(arguments, &recipe));
  RC_TRY(claim_output(arguments, &checkpoints.workspace, &output));
  RC_TRY(read_examples(arguments, 0, &examples));
  RC_TRY(rc_dde_checkpoints_adopt(&checkpoints, &recipe, &examples, output.force));
  const bool talks = !rc_argument(arguments, "quiet");
  if (talks && checkpoints.last_run)
    fprintf(stderr, "Resuming from %s\n", checkpoints.workspace.folder);
  history.examples = checkpoints.examples;
  const rc_dde_keeper keeper = rc_dde_checkpoints_keeper(&checkpoints);
  rc_status status =
      rc_dde_train(&recipe, &examples, &keeper, talks ? print_progress : NULL, &network, &history);
  if (status == RC_OK)
    status = rc_dde_write_model(&output, &network, examples.names, &recipe, &history);
  if (output.saved || has_diverged(&history)) rc_workspace_clear(&checkpoints.workspace);
  RC_TRY(status);
  return print_score(&network, "validation", history.validation);
}

const rc_command rc_dde_command_train = {
    .name = "train",
    .operands = "IMAGES LABELS | TABLE -o MODEL.h5",
    .summary = "Train the modulations to classify a pair of IDX files, or a labelled table.",
    .fewest_operands = 1,
    .most_operands = 2,
    .options = {RC_DDE_OUTPUT_OPTIONS("MODEL.h5", "the file to write"),
                {"nodes", 0, "N", "in each layer"},
                {"layers", 0, "L", "hidden layers, one cycle each"},
                {"delays", 0, "D", "use only D delays, drawn at random"},
                RC_DDE_ACTIVATION_OPTIONS,
                RC_DDE_SCHEME_OPTIONS,
                {"epochs", 0, "E", "passes over the examples"},
                {"batch", 0, "B", "examples for each update"},
                {"rate", 0, "X", "the peak learning rate"},
                {"decay", 0, "X", "weight decay"},
                {"noise", 0, "X", "on the inputs, in their standard deviations"},
                {"validation", 0, "SHARE", "of the examples, held out"},
                {"seed", 0, "S", "for the split, the weights, the order and the noise"},
                TABLE_OPTIONS,
                {"quiet", 'q', NULL, "show no progress"}},
    .run = train};

/* A folded network has no fingerprint of examples, nor has a model of release 1.0.0. */
static bool was_trained_on(const char *model, const rc_examples *examples) {
  RC_H5 hid_t file = 0, training = 0;
  int64_t fingerprint;
  return rc_h5_open(model, &file) == RC_OK &&
         rc_h5_open_object(file, "training", &training) == RC_OK &&
         rc_h5_get_integer(training, "fingerprint", &fingerprint) == RC_OK &&
         (uint64_t)fingerprint == rc_examples_fingerprint(examples);
}

static rc_status test(const rc_arguments *arguments) {
  RC_SCOPED(rc_dde_loaded_release) rc_dde_loaded loaded = {0};
  RC_SCOPED(rc_examples_release) rc_examples examples = {0};
  rc_dde_score score;
  RC_TRY(rc_dde_load(arguments, &loaded));
  RC_TRY(read_examples(arguments, 1, &examples));
  RC_TRY(rc_examples_check_names(&examples, arguments->operands[0]));
  RC_TRY(rc_dde_test(&loaded.network, &loaded.network.timing, &examples, &score));
  RC_TRY(print_score(&loaded.network, "accuracy", score));
  if (was_trained_on(arguments->operands[0], &examples))
    puts("The model was trained on these examples, so this is not a test on held-out ones.");
  return RC_OK;
}

const rc_command rc_dde_command_test = {
    .name = "test",
    .operands = "MODEL.h5 IMAGES LABELS | MODEL.h5 TABLE",
    .summary = "Classify labelled examples, by default with the scheme that was trained.",
    .fewest_operands = 2,
    .most_operands = 3,
    .options = {RC_DDE_SCHEME_OPTIONS, TABLE_OPTIONS},
    .run = test};
