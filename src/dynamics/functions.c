#include "dynamics/functions.h"

#include <math.h>
#include <string.h>

#include "base/reproducible.h"

enum { POWER_PRECEDENCE = 7 /* muparser's prPOW */, LARGEST_MULTIPLIED = 32 };

/* Most powers are small whole ones, and multiplying is many times faster. */
static double power(double base, double exponent) {
  if (!(fabs(exponent) <= LARGEST_MULTIPLIED) || exponent != (int)exponent)
    return RC_REPRODUCIBLE(pow, u10)(base, exponent);
  double product = 1;
  for (int bits = (int)fabs(exponent); bits; bits /= 2, base *= base)
    if (bits % 2) product *= base;
  return exponent < 0 ? 1 / product : product;
}

static double modulo(double x, double period) {
  return x - period * floor(x / period);
}

void rc_functions_mark_powers(char *text) {
  for (char *at = strchr(text, '^'); at; at = strchr(at, '^')) *at = RC_POWER_SIGN;
}

/* muparser's other functions, such as sqrt and min, are exact. */
void rc_functions_define(muParserHandle_t parser) {
  /* For clang, SLEEF 3.5 declares that they return a const double. */
#define DEFINE(name) mupDefineFun1(parser, #name, (muFun1_t)RC_REPRODUCIBLE(name, u10), 1)
  DEFINE(sin), DEFINE(cos), DEFINE(tan), DEFINE(asin), DEFINE(acos), DEFINE(atan);
  DEFINE(sinh), DEFINE(cosh), DEFINE(tanh), DEFINE(asinh), DEFINE(acosh), DEFINE(atanh);
  DEFINE(exp), DEFINE(log), DEFINE(log2), DEFINE(log10);
  mupDefineFun1(parser, "ln", (muFun1_t)RC_REPRODUCIBLE(log, u10), 1);
  mupDefineFun2(parser, "atan2", (muFun2_t)RC_REPRODUCIBLE(atan2, u10), 1);
  mupDefineFun1(parser, "floor", floor, 1);
  mupDefineFun2(parser, "mod", modulo, 1);
  mupDefineOprt(parser, (char[]){RC_POWER_SIGN, 0}, power, POWER_PRECEDENCE, muOPRT_ASCT_RIGHT, 1);
}
