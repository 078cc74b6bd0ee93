/* Loads the first network of a result and lets it run on its own outputs.
 *
 *     closed_loop RESULT.h5
 */
#include <stdio.h>

#include "base/memory.h"
#include "reservoir/loop.h"
#include "result/result.h"

enum { STEPS = 20, ONLY_POINT = -1, REPLICA = 0 };

static rc_status print_closed_loop(const char *path) {
  RC_SCOPED(rc_result_release) rc_result result = {0};
  RC_H5 hid_t point = 0;
  RC_SCOPED(rc_stored_network_release) rc_stored_network stored = {0};
  rc_settings settings;
  RC_TRY(rc_result_open(path, &result));
  RC_TRY(rc_result_open_point(&result, ONLY_POINT, &point, &settings));
  RC_TRY(rc_result_load_network(point, &settings, REPLICA, &stored));

  const rc_stored_task *task = &stored.tasks[0];
  const int dimension = stored.network.inputs;
  RC_AUTO double *outputs = NULL;
  RC_ALLOCATE(outputs, (size_t)STEPS * dimension);
  rc_network_set_label(&stored.network, task->label);
  RC_TRY(rc_closed_loop(&stored.network, STEPS, task->state, outputs, NULL));

  for (int step = 0; step < STEPS; step++)
    for (int i = 0; i < dimension; i++) {
      const double output = outputs[step * dimension + i];
      printf("%.9g%c", (output - task->shift) * task->scale[i] + task->offset[i],
             i + 1 < dimension ? ' ' : '\n');
    }
  return RC_OK;
}

int main(int argc, char **argv) {
  const rc_status status =
      argc == 2 ? print_closed_loop(argv[1]) : RC_FAIL(RC_BAD_INPUT, "expected RESULT.h5");
  if (status != RC_OK) fprintf(stderr, "closed_loop: %s\n", rc_error_message());
  return (int)status;
}
