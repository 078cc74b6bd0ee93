/* rc_ensemble export: one stored replica as a file of its own. */
#include <stdio.h>

#include "cli/ensemble/commands.h"
#include "result/dde_file.h"

static rc_status export_replica(const rc_arguments *arguments) {
  int replica = 0, point = -1;

  RC_TRY(rc_argument_integer(arguments, "replica", 0, INT32_MAX, &replica));
  RC_TRY(rc_argument_integer(arguments, "point", 0, INT32_MAX, &point));
  RC_SCOPED(rc_output_release) rc_output output = {0};
  RC_SCOPED(rc_dde_network_release) rc_dde_network network = {0};
  RC_SCOPED(rc_dde_origin_release) rc_dde_origin origin = {0};
  RC_TRY(rc_argument_output(arguments, &output));
  RC_TRY(rc_dde_read_replica(arguments->operands[0], point, replica, &network, &origin));
  RC_TRY(rc_dde_write_network(&output, &network, &origin, NULL));
  printf("%s: replica %d, %d nodes on %d delays\n", output.path, replica, network.nodes,
         network.modulations[0].delay_count);
  return RC_OK;
}

const rc_command rc_command_export = {
    .name = "export",
    .operands = "RESULT.h5 -o NET.h5",
    .summary = "Write one replica as plain matrices, and as a delay equation for rc_dde.",
    .fewest_operands = 1,
    .most_operands = 1,
    .options = {{"replica", 0, "K", "which one, counted from 0 (default 0)"},
                {"point", 0, "P", "of this point of a sweep"},
                {"output", 'o', "NET.h5", "the file to write"},
                {"force", 0, NULL, "replace it if it exists"}},
    .run = export_replica};
