/* The controls: other states of the same replica, counted as its closed loop's are. A row has the
 * control's group in a task, its group in fit/, and what a summary calls it. */
#pragma once

#define RC_EACH_CONTROL(ROW) ROW(RC_DRIVEN, "driven", "control", "untrained control")

#define RC_CONTROL_NUMBER(number, ...) number,
/* RC_TRAINED, the closed loop itself, is numbered with them. */
typedef enum { RC_TRAINED, RC_EACH_CONTROL(RC_CONTROL_NUMBER) RC_CONDITIONS } rc_condition;

extern const struct rc_condition_words { const char *group, *title; } rc_conditions[RC_CONDITIONS];
