/* A user's equations, evaluated by muparser. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <muParserDLL.h>

#include "dynamics/flow.h"
#include "rc/memory.h"

struct rc_equations {
  muParserHandle_t parser; /* holds all right-hand sides as one comma-separated expression */
  double variables[RC_MAX_DIMENSION];
};

static void typed_field(const rc_flow *flow, int orbits, const double *restrict x,
                        double *restrict slope) {
  rc_equations *equations = flow->equations;
  for (int orbit = 0; orbit < orbits; orbit++) {
    for (int i = 0; i < flow->dimension; i++) equations->variables[i] = x[i * orbits + orbit];
    int count;
    const double *values = mupEvalMulti(equations->parser, &count);
    for (int i = 0; i < flow->dimension; i++) slope[i * orbits + orbit] = values[i];
  }
}

static const char *name_at(const rc_signal_spec *spec, int index) {
  return index < spec->equation_count ? spec->equations[index].variable
                                      : spec->parameters[index - spec->equation_count].name;
}

static rc_status define_names(const rc_signal_spec *spec, rc_equations *equations) {
  mupDefineConst(equations->parser, "pi", M_PI);
  for (int i = 0; i < spec->equation_count + spec->parameter_count; i++) {
    const char *name = name_at(spec, i);
    for (int earlier = 0; earlier < i; earlier++)
      RC_REQUIRE(strcmp(name, name_at(spec, earlier)) != 0, RC_BAD_INPUT,
                 "'%s' is named twice among the variables and parameters", name);
    if (i < spec->equation_count)
      mupDefineVar(equations->parser, name, &equations->variables[i]);
    else
      mupDefineConst(equations->parser, name, spec->parameters[i - spec->equation_count].value);
    RC_REQUIRE(!mupError(equations->parser), RC_BAD_INPUT,
               "'%s' cannot name a variable or parameter; use letters, digits and _, beginning "
               "with a letter, and not pi",
               name);
  }
  return RC_OK;
}

/* muparser would take "x = 1" as an order to change x. */
static bool assigns(const char *text) {
  for (const char *at = strchr(text, '='); at; at = strchr(at + 1, '='))
    if (at[1] != '=' && (at == text || !strchr("<>!=", at[-1]))) return true;
  return false;
}

enum { UNKNOWN_TOKEN = 1 }; /* muparser's ecUNASSIGNABLE_TOKEN, which its C header lacks */

static rc_status explain_error(muParserHandle_t parser, const rc_equation *equation) {
  const char *token = mupGetErrorToken(parser);
  const int length =
      (int)strspn(token, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789");
  if (mupGetErrorCode(parser) == UNKNOWN_TOKEN && length > 0)
    return RC_FAIL(RC_BAD_INPUT, "d%s/dt: '%.*s' is not a variable, a parameter or a function",
                   equation->variable, length, token);
  return RC_FAIL(RC_BAD_INPUT, "d%s/dt = %.200s: %s", equation->variable, equation->right_side,
                 mupGetErrorMsg(parser));
}

static rc_status check_equation(muParserHandle_t parser, const rc_equation *equation) {
  const char *text = equation->right_side;
  RC_REQUIRE(text && *text, RC_BAD_INPUT, "d%s/dt is missing", equation->variable);
  RC_REQUIRE(!assigns(text), RC_BAD_INPUT, "d%s/dt: a right-hand side cannot hold '='",
             equation->variable);
  int count = 0;
  mupSetExpr(parser, text);
  if (mupError(parser)) return explain_error(parser, equation);
  mupEvalMulti(parser, &count);
  if (mupError(parser)) return explain_error(parser, equation);
  RC_REQUIRE(count == 1, RC_BAD_INPUT,
             "d%s/dt: a comma splits the right-hand side; write decimals with a point",
             equation->variable);
  return RC_OK;
}

static rc_status compile(const rc_signal_spec *spec, muParserHandle_t parser) {
  size_t length = 0;
  for (int i = 0; i < spec->equation_count; i++) {
    RC_TRY(check_equation(parser, &spec->equations[i]));
    length += strlen(spec->equations[i].right_side) + 1;
  }
  RC_AUTO char *joined = NULL;
  RC_ALLOCATE(joined, length);
  char *end = joined;
  for (int i = 0; i < spec->equation_count; i++)
    end = stpcpy(stpcpy(end, i ? "," : ""), spec->equations[i].right_side);
  int count = 0;
  mupSetExpr(parser, joined);
  if (!mupError(parser)) mupEvalMulti(parser, &count);
  RC_REQUIRE(count == spec->equation_count, RC_BAD_INPUT,
             "the right-hand sides, %zu characters in all, cannot be compiled: %.200s", length,
             mupGetErrorMsg(parser));
  return RC_OK;
}

rc_status rc_flow_from_equations(const rc_signal_spec *spec, rc_flow *flow) {
  RC_REQUIRE(spec->equation_count >= 1 && spec->equation_count <= RC_MAX_DIMENSION, RC_BAD_INPUT,
             "there must be 1 to %d variables, not %d", RC_MAX_DIMENSION, spec->equation_count);
  flow->field = typed_field;
  flow->dimension = spec->equation_count;
  for (int i = 0; i < flow->dimension; i++) flow->names[i] = spec->equations[i].variable;
  RC_ALLOCATE(flow->equations, 1);
  flow->equations->parser = mupCreate(muBASETYPE_FLOAT);
  RC_TRY(define_names(spec, flow->equations));
  return compile(spec, flow->equations->parser);
}

void rc_equations_release(rc_equations **equations) {
  if (*equations) mupRelease((*equations)->parser);
  free(*equations);
  *equations = NULL;
}
