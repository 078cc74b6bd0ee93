/* How the library reports failure: a status, and one message that names the cause. */
#pragma once

#ifdef __cplusplus
#define RC_API extern "C" __attribute__((visibility("default")))
#else
#define RC_API __attribute__((visibility("default")))
#endif

/* The values are also the programs' exit statuses. */
typedef enum {
  RC_OK = 0,
  RC_FAILED = 1,
  RC_BAD_INPUT = 2,
  RC_TOO_FEW = 3,  /* too few proficient replicas */
  RC_STOPPED = 75, /* asked to stop; the work can be resumed */
} rc_status;

/* The message of this thread's last failure. */
RC_API const char *rc_error_message(void);
RC_API const char *rc_version(void);
/* For the texts and arrays that the library allocates for the caller. */
RC_API void rc_free(void *memory);

/* Long computations call this many times a second. Any status but RC_OK ends the computation
 * with that status, and with no message. A NULL poll never interrupts. */
typedef struct {
  rc_status (*call)(void *context);
  void *context;
} rc_poll;
