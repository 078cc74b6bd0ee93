/* The controls: other states of the same replica, counted as its closed loop's are. A row has the
 * control's group in a task, its group in fit/, what a summary calls it, the condition from which
 * it differs in one thing, and that thing. */
#pragma once

#define RC_EACH_CONTROL(ROW)                                                                       \
  ROW(RC_DRIVEN, "driven", "control", "untrained control", RC_TRAINED, "training")                 \
  ROW(RC_UNLINKED, "unlinked", "unlinked", "unlinked control", RC_DRIVEN, "links")                 \
  ROW(RC_SURROGATE, "surrogate", "surrogate", "surrogate control", RC_DRIVEN, "attractor")

#define RC_CONTROL_NUMBER(number, ...) number,
/* RC_TRAINED, the closed loop itself, is numbered with them. */
typedef enum { RC_TRAINED, RC_EACH_CONTROL(RC_CONTROL_NUMBER) RC_CONDITIONS } rc_condition;

extern const struct rc_condition_words {
  const char *group, *title;
  rc_condition baseline;
} rc_conditions[RC_CONDITIONS];
