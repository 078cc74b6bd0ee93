/* From the command line to one command, and from its status to the exit. */
#include "cli/command.h"

#include <errno.h>
#include <getopt.h>
#include <hdf5.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/blas.h"
#include "base/memory.h"
#include "ensemble/world.h"

static int option_count(const rc_command *command) {
  int count = 0;
  while (count < RC_MAX_OPTIONS && command->options[count].name) count++;
  return count;
}

static void print_command_help(const char *program, const rc_command *command) {
  printf("%s %s%s%s%s\n    %s\n", program, command->name ? command->name : "",
         command->name ? " " : "", command->operands, option_count(command) ? " [OPTION]..." : "",
         command->summary);
  for (int i = 0; i < option_count(command); i++) {
    const rc_option *option = &command->options[i];
    char form[64];
    snprintf(form, sizeof form, "--%s %s", option->name, option->value ? option->value : "");
    printf(option->letter ? "    -%c, " : "        ", option->letter);
    printf("%-24s %s\n", form, option->help);
  }
  printf("\n");
}

static void print_help(const char *program, const rc_command *const *commands,
                       const rc_command *only) {
  printf("Usage:\n\n");
  for (; *commands; commands++)
    if (!only || *commands == only) print_command_help(program, *commands);
  printf("%s --help | --version\n", program);
}

enum { FIRST_LONG_OPTION = 256 };

static rc_status parse_arguments(int argc, char **argv, rc_arguments *arguments) {
  const rc_command *command = arguments->command;
  const int count = option_count(command);
  struct option table[RC_MAX_OPTIONS + 1] = {0};
  char letters[2 * RC_MAX_OPTIONS + 2] = ":", *letter = letters + 1;
  for (int i = 0; i < count; i++) {
    const rc_option *option = &command->options[i];
    table[i] = (struct option){option->name, option->value ? required_argument : no_argument, NULL,
                               option->letter ? option->letter : FIRST_LONG_OPTION + i};
    if (option->letter) *letter++ = option->letter;
    if (option->letter && option->value) *letter++ = ':';
  }
  size_t most_given = 0; /* letters can be run together */
  for (int i = 0; i < argc; i++) most_given += strlen(argv[i]);
  RC_ALLOCATE(arguments->given, most_given);
  for (int found; (found = getopt_long(argc, argv, letters, table, NULL)) != -1;) {
    RC_REQUIRE(found != ':', RC_BAD_INPUT, "%s needs a value", argv[optind - 1]);
    int i = 0;
    while (i < count && table[i].val != found) i++;
    const bool known = i<count, is_letter = optopt> 0 && optopt < FIRST_LONG_OPTION;
    RC_REQUIRE(known || !is_letter, RC_BAD_INPUT, "unknown option -%c; see --help", optopt);
    RC_REQUIRE(known, RC_BAD_INPUT, "unknown option %s; see --help", argv[optind - 1]);
    arguments->given[arguments->given_count++] =
        (struct rc_given_option){table[i].name, optarg ? optarg : ""};
  }
  arguments->operands = argv + optind;
  arguments->operand_count = argc - optind;
  RC_REQUIRE(arguments->operand_count >= command->fewest_operands, RC_BAD_INPUT,
             "expected %s; see --help", command->operands);
  RC_REQUIRE(command->name || arguments->operand_count == 1 || strpbrk(argv[optind], "./"),
             RC_BAD_INPUT, "there is no command '%s'; see --help", argv[optind]);
  RC_REQUIRE(arguments->operand_count <= command->most_operands, RC_BAD_INPUT,
             "unexpected '%s' after '%s'; see --help", arguments->operands[command->most_operands],
             argv[optind + command->most_operands - 1]);
  return RC_OK;
}

static bool typed(int argc, char **argv, const char *word) {
  for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
    if (!strcmp(argv[i], word)) return true;
  return false;
}

static rc_status dispatch(const char *program, const rc_command *const *commands, int argc,
                          char **argv) {
  const rc_command *named = NULL, *nameless = NULL;
  for (const rc_command *const *each = commands; *each; each++) {
    if (!(*each)->name)
      nameless = *each;
    else if (argc > 1 && !strcmp(argv[1], (*each)->name))
      named = *each;
  }
  const bool help = typed(argc, argv, "--help") || typed(argc, argv, "-h");
  if (help || typed(argc, argv, "--version")) {
    if (!rc_is_later_rank() && help) print_help(program, commands, named);
    if (!rc_is_later_rank() && !help) printf("%s %s\n", program, RC_VERSION);
    return RC_OK;
  }
  rc_arguments arguments = {.command = named ? named : nameless};
  RC_REQUIRE(arguments.command, RC_BAD_INPUT, "expected a command, not '%s'; see --help",
             argc > 1 ? argv[1] : "");
  rc_status status = parse_arguments(argc - !!named, argv + !!named, &arguments);
  const bool takes_part = !rc_is_later_rank() || (status == RC_OK && arguments.command->parallel);
  if (takes_part && status == RC_OK) status = arguments.command->run(&arguments);
  free(arguments.given);
  /* Were another rank to fail first, mpirun could end the first before its message is out. */
  return rc_is_later_rank() ? RC_OK : status;
}

int rc_program_main(const char *program, const rc_command *const *commands, int argc, char **argv) {
  rc_blas_use_one_thread();
  /* HDF5's own clean-up at exit crashes after a failed close, and our messages replace its traces.
   */
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
  /* Each replica reuses the memory of the last; fresh pages would cost 5% of its time. */
  mallopt(M_MMAP_THRESHOLD, 1 << 27);
  mallopt(M_TRIM_THRESHOLD, 1 << 28);
  signal(SIGXFSZ, SIG_IGN); /* so that a file size limit is an error with a message */
  rc_status status = dispatch(program, commands, argc, argv);
  if ((fflush(stdout) != 0 || ferror(stdout)) && status == RC_OK)
    status = RC_FAIL(RC_FAILED, "cannot write the output: %s", strerror(errno));
  if (status != RC_OK && !rc_is_later_rank())
    fprintf(stderr, "%s: %s\n", program, rc_error_message());
  return (int)status;
}
