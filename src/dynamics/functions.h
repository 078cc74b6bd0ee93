/* The functions and powers in typed equations, with the same bits on every processor. */
#pragma once

#include <muParserDLL.h>

/* muparser lets nobody redefine ^, so the power is an operator of this name. */
enum { RC_POWER_SIGN = '~' };

void rc_functions_define(muParserHandle_t parser);
/* Turns each ^ into that sign. */
void rc_functions_mark_powers(char *text);
