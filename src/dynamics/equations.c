/* A user's equations, evaluated by muparser. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "dynamics/expression.h"
#include "dynamics/functions.h"

/* One call evaluates a comma-separated list much faster than many calls do, so each parser holds as
 * many consecutive right-hand sides as fit. */
struct rc_equations {
  int parser_count;
  muParserHandle_t parsers[RC_MAX_DIMENSION];
  double variables[RC_MAX_STATE], delayed[RC_MAX_DELAYS];
};

static void typed_field(const rc_flow *flow, int orbits, const double *restrict x,
                        double *restrict slope) {
  rc_equations *equations = flow->equations;
  for (int orbit = 0; orbit < orbits; orbit++) {
    for (int i = 0; i < flow->state; i++) equations->variables[i] = x[i * orbits + orbit];
    for (int k = 0; k < flow->delay_count; k++)
      equations->delayed[k] = x[(flow->state + k) * orbits + orbit];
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

/* Gives the parser the right-hand sides from `*next` on that fit, and moves `*next` past them. */
static rc_status fill_parser(const rc_signal_spec *spec, const rc_compiler *compiler, rc_flow *flow,
                             int *next) {
  muParserHandle_t parser = compiler->parser;
  char text[RC_LONGEST_EXPRESSION], joined[RC_LONGEST_EXPRESSION + 1], *end = joined;
  const int first = *next;
  for (; *next < spec->equation_count; ++*next) {
    RC_TRY(rc_expression_compile(compiler, &spec->equations[*next], flow, text));
    if (end - joined + 1 + strlen(text) >= sizeof joined) break;
    end = stpcpy(stpcpy(end, *next > first ? "," : ""), text);
  }
  if (spec->integration == RC_INTEGRATION_CHECKED) rc_functions_mark_powers(joined);
  int count = 0;
  mupSetExpr(parser, joined);
  mupEvalMulti(parser, &count);
  RC_REQUIRE(!mupError(parser) && count == *next - first, RC_BAD_INPUT,
             "the right-hand sides from %s's on cannot be compiled together",
             spec->equations[first].variable);
  return RC_OK;
}

rc_status rc_flow_from_equations(const rc_signal_spec *spec, rc_flow *flow) {
  RC_REQUIRE(spec->equation_count >= 1 && spec->equation_count <= RC_MAX_DIMENSION, RC_BAD_INPUT,
             "there must be 1 to %d variables, not %d", RC_MAX_DIMENSION, spec->equation_count);
  flow->field = typed_field;
  flow->state = flow->dimension = spec->equation_count;
  flow->is_map = spec->is_map;
  for (int i = 0; i < flow->dimension; i++) flow->names[i] = spec->equations[i].variable;
  RC_ALLOCATE(flow->equations, 1);
  rc_equations *equations = flow->equations;
  for (int next = 0; next < spec->equation_count;) {
    RC_TRY(add_parser(spec, equations));
    const rc_compiler compiler = {equations->parsers[equations->parser_count - 1],
                                  &equations->variables[flow->dimension], equations->delayed};
    RC_TRY(fill_parser(spec, &compiler, flow, &next));
    if (rc_expression_uses(compiler.parser, compiler.time)) flow->state = flow->dimension + 1;
  }
  return RC_OK;
}

void rc_equations_release(rc_equations **equations) {
  for (int k = 0; *equations && k < (*equations)->parser_count; k++)
    mupRelease((*equations)->parsers[k]);
  free(*equations);
  *equations = NULL;
}
