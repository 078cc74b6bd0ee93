/* The open settings that follow from a signal by a rule, with no reservoir. */
#pragma once

#include "config/study.h"
#include "replica/experiment.h"

/* To two digits, as a person would write it. */
double rc_round_off(double value);

/* Lowers the nodes to `most`, unless the matrix or the topology needs more. */
void rc_limit_nodes(int most, rc_settings *settings);

/* Sets dt, `stretch` times the usual one, and the transient. `scales` holds each task's time scale
 * from rc_source_time_scale. */
void rc_choose_pace(const rc_study *study, const double *scales, double stretch,
                    rc_settings *settings);

/* Sets the lengths of training, `stretch` times the usual one, of validation and window, and the
 * nodes. `info` describes each task's signal, with its exponent if it has one. */
void rc_choose_sizes(const rc_study *study, const rc_source_info *info, double stretch,
                     rc_settings *settings);
