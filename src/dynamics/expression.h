/* One right-hand side as the user typed it: its mistakes, and its delayed terms. */
#pragma once

#include <muParserDLL.h>

#include "dynamics/flow.h"

enum { RC_LONGEST_EXPRESSION = 19000 }; /* muparser's C header does not tell */

typedef struct {
  muParserHandle_t parser;
  double *time, *delayed; /* where it reads the time, and each of the flow's delayed terms */
} rc_compiler;

/* Writes the right-hand side to `text`, with a name of the parser's for each term like x(t - tau),
 * and adds those terms to the flow. */
rc_status rc_expression_compile(const rc_compiler *compiler, const rc_equation *equation,
                                rc_flow *flow, char text[RC_LONGEST_EXPRESSION]);

/* Whether the parser's expression reads this variable. */
bool rc_expression_uses(muParserHandle_t parser, const double *variable);
