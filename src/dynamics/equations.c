/* A user's equations, evaluated by muparser. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "dynamics/flow.h"
#include "dynamics/functions.h"

/* What muparser's C header does not tell. */
enum {
  LONGEST_EXPRESSION = 19000,
  LONGEST_QUOTED = 1000, /* its messages quote the expression, and overflow a buffer of 2048 */
  UNKNOWN_TOKEN = 1,     /* ecUNASSIGNABLE_TOKEN */
};

/* One call evaluates a comma-separated list much faster than many calls do, so each parser holds as
 * many consecutive right-hand sides as fit. */
struct rc_equations {
  int parser_count;
  muParserHandle_t parsers[RC_MAX_DIMENSION];
  double variables[RC_MAX_STATE];
};

static void typed_field(const rc_flow *flow, int orbits, const double *restrict x,
                        double *restrict slope) {
  rc_equations *equations = flow->equations;
  for (int orbit = 0; orbit < orbits; orbit++) {
    for (int i = 0; i < flow->state; i++) equations->variables[i] = x[i * orbits + orbit];
    for (int k = 0, first = 0, count; k < equations->parser_count; k++, first += count) {
      const double *values = mupEvalMulti(equations->parsers[k], &count);
      for (int i = 0; i < count; i++) slope[(first + i) * orbits + orbit] = values[i];
    }
    if (flow->state > flow->dimension) slope[flow->dimension * orbits + orbit] = 1;
  }
}

static const char *name_at(const rc_signal_spec *spec, int index) {
  return index < spec->equation_count ? spec->equations[index].variable
                                      : spec->parameters[index - spec->equation_count].name;
}

static bool is_named(const rc_signal_spec *spec, const char *name) {
  for (int i = 0; i < spec->equation_count + spec->parameter_count; i++)
    if (!strcmp(name, name_at(spec, i))) return true;
  return false;
}

static bool uses(muParserHandle_t parser, const double *variable) {
  for (int i = mupGetExprVarNum(parser) - 1; i >= 0; i--) {
    const char *name;
    double *address;
    mupGetExprVar(parser, i, &name, &address);
    if (address == variable) return true;
  }
  return false;
}

static rc_status add_parser(const rc_signal_spec *spec, rc_equations *equations) {
  muParserHandle_t parser = mupCreate(muBASETYPE_FLOAT);
  equations->parsers[equations->parser_count++] = parser;
  mupDefineConst(parser, "pi", M_PI);
  if (spec->integration == RC_INTEGRATION_CHECKED) rc_functions_define(parser);
  if (!is_named(spec, "t")) mupDefineVar(parser, "t", &equations->variables[spec->equation_count]);
  for (int i = 0; i < spec->equation_count + spec->parameter_count; i++) {
    const char *name = name_at(spec, i);
    for (int earlier = 0; earlier < i; earlier++)
      RC_REQUIRE(strcmp(name, name_at(spec, earlier)) != 0, RC_BAD_INPUT,
                 "'%s' is named twice among the variables and parameters", name);
    if (i < spec->equation_count)
      mupDefineVar(parser, name, &equations->variables[i]);
    else
      mupDefineConst(parser, name, spec->parameters[i - spec->equation_count].value);
    RC_REQUIRE(!mupError(parser), RC_BAD_INPUT,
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

static rc_status explain_error(muParserHandle_t parser, const rc_equation *equation) {
  const char *text = equation->right_side;
  const int place = mupGetErrorPos(parser);
  const char *rest = text + RC_MIN((size_t)RC_MAX(place, 0), strlen(text));
  const int length =
      (int)strspn(rest, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789");
  RC_REQUIRE(mupGetErrorCode(parser) != UNKNOWN_TOKEN || length == 0, RC_BAD_INPUT,
             "d%s/dt: '%.*s' is not a variable, a parameter or a function", equation->variable,
             RC_MIN(length, 100), rest);
  RC_REQUIRE(strlen(text) <= LONGEST_QUOTED, RC_BAD_INPUT,
             "d%s/dt has a mistake at character %d, before '%.40s'", equation->variable, place + 1,
             rest);
  return RC_FAIL(RC_BAD_INPUT, "d%s/dt = %.200s: %.200s", equation->variable, text,
                 mupGetErrorMsg(parser));
}

static rc_status check_equation(muParserHandle_t parser, const rc_equation *equation) {
  const char *text = equation->right_side;
  RC_REQUIRE(text && *text, RC_BAD_INPUT, "d%s/dt is missing", equation->variable);
  RC_REQUIRE(strlen(text) < LONGEST_EXPRESSION, RC_BAD_INPUT, "d%s/dt has more than %d characters",
             equation->variable, LONGEST_EXPRESSION - 1);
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

/* Gives `parser` the right-hand sides from `*next` on that fit, and moves `*next` past them. */
static rc_status fill_parser(const rc_signal_spec *spec, muParserHandle_t parser, int *next) {
  char joined[LONGEST_EXPRESSION + 1], *end = joined;
  const int first = *next;
  for (; *next < spec->equation_count; ++*next) {
    const rc_equation *equation = &spec->equations[*next];
    RC_TRY(check_equation(parser, equation));
    if (end - joined + 1 + strlen(equation->right_side) >= sizeof joined) break;
    end = stpcpy(stpcpy(end, *next > first ? "," : ""), equation->right_side);
  }
  if (spec->integration == RC_INTEGRATION_CHECKED)
    for (char *at = strchr(joined, '^'); at; at = strchr(at, '^')) *at = RC_POWER_SIGN;
  int count = 0;
  mupSetExpr(parser, joined);
  mupEvalMulti(parser, &count);
  RC_REQUIRE(!mupError(parser) && count == *next - first, RC_BAD_INPUT,
             "the right-hand sides from d%s/dt on cannot be compiled together",
             spec->equations[first].variable);
  return RC_OK;
}

rc_status rc_flow_from_equations(const rc_signal_spec *spec, rc_flow *flow) {
  RC_REQUIRE(spec->equation_count >= 1 && spec->equation_count <= RC_MAX_DIMENSION, RC_BAD_INPUT,
             "there must be 1 to %d variables, not %d", RC_MAX_DIMENSION, spec->equation_count);
  flow->field = typed_field;
  flow->state = flow->dimension = spec->equation_count;
  for (int i = 0; i < flow->dimension; i++) flow->names[i] = spec->equations[i].variable;
  RC_ALLOCATE(flow->equations, 1);
  rc_equations *equations = flow->equations;
  for (int next = 0; next < spec->equation_count;) {
    RC_TRY(add_parser(spec, equations));
    muParserHandle_t parser = equations->parsers[equations->parser_count - 1];
    RC_TRY(fill_parser(spec, parser, &next));
    if (uses(parser, &equations->variables[flow->dimension])) flow->state = flow->dimension + 1;
  }
  return RC_OK;
}

void rc_equations_release(rc_equations **equations) {
  for (int k = 0; *equations && k < (*equations)->parser_count; k++)
    mupRelease((*equations)->parsers[k]);
  free(*equations);
  *equations = NULL;
}
