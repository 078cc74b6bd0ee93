#include "dynamics/expression.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "dynamics/functions.h"

/* muparser's EErrorCodes, which only its C++ headers have. */
enum {
  UNKNOWN_TOKEN = 1,
  EARLY_END = 2,
  STRAY_COMMA = 4,
  STRAY_NUMBER = 5,
  STRAY_VARIABLE = 6,
  STRAY_BRACKET = 7,
  STRAY_FUNCTION = 12,
  MANY_ARGUMENTS = 14,
  FEW_ARGUMENTS = 15,
};

/* Every text that is parsed has the typed one's length, so that places in both agree. */
typedef struct {
  const rc_compiler *compiler;
  const char *typed;
  char key[80];
} expression;

static int name_length(const char *text) {
  return (int)strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789");
}

static rc_status refuse(const expression *self, int place, const char *reason) {
  RC_REQUIRE(self->typed[place], RC_BAD_INPUT, "%s has a mistake at its end, character %d: %s",
             self->key, place, reason);
  return RC_FAIL(RC_BAD_INPUT, "%s has a mistake at character %d, where '%.20s' begins: %s",
                 self->key, place + 1, self->typed + place, reason);
}

/* The place of the bracket that closes the one at `place`, or -1. */
static int closing(const char *text, int place) {
  for (int depth = 0; text[place]; place++) {
    depth += (text[place] == '(') - (text[place] == ')');
    if (depth == 0) return place;
  }
  return -1;
}

static bool parses(muParserHandle_t parser, const char *text) {
  mupSetExpr(parser, text);
  if (mupError(parser)) return false;
  mupEval(parser);
  return !mupError(parser);
}

static rc_status explain_name(const expression *self, int place) {
  const int length = RC_MIN(name_length(self->typed + place), 100);
  char call[128];
  snprintf(call, sizeof call, "%.*s(1)", length, self->typed + place);
  if (parses(self->compiler->parser, call))
    return refuse(self, place, "a function's bracket must follow it, without a space");
  return RC_FAIL(RC_BAD_INPUT,
                 "%s: '%.*s' is not a variable, a parameter or a function (character %d)",
                 self->key, length, call, place + 1);
}

static rc_status explain(const expression *self, const char *text) {
  const int code = mupGetErrorCode(self->compiler->parser), length = (int)strlen(text);
  int place = mupGetErrorPos(self->compiler->parser);
  if (code == EARLY_END || place < 0 || place >= length)
    return refuse(self, length, "the expression is incomplete");
  place += (int)strspn(text + place, " \t");
  const char *at = text + place;
  if (code == UNKNOWN_TOKEN && name_length(at)) return explain_name(self, place);
  if (code == STRAY_COMMA)
    return refuse(self, place, "a comma splits the bracket before; write decimals with a point");
  if (code == MANY_ARGUMENTS || code == FEW_ARGUMENTS)
    return refuse(self, place, "the function before takes another number of arguments");
  if (code == STRAY_NUMBER || code == STRAY_VARIABLE || code == STRAY_FUNCTION ||
      (code == STRAY_BRACKET && *at == '('))
    return refuse(self, place, "an operator, such as *, is missing");
  if (place > 0 && !strncmp(at - 1, "**", 2)) return refuse(self, place - 1, "a power is ^");
  return refuse(self, place, "this cannot stand here");
}

static rc_status check_signs(const expression *self) {
  const char *text = self->typed;
  for (int i = 0, depth = 0; text[i]; i++) {
    depth += (text[i] == '(') - (text[i] == ')');
    if (depth < 0) return refuse(self, i, "this bracket was never opened");
    if (depth == 1 && text[i] == '(' && closing(text, i) < 0)
      return refuse(self, i, "this bracket is never closed");
    RC_REQUIRE(depth || text[i] != ',', RC_BAD_INPUT,
               "%s: a comma splits the right-hand side (character %d); write decimals with a point",
               self->key, i + 1);
    /* muparser would take "x = 1" as an order to change x. */
    if (text[i] == '=' && text[i + 1] != '=' && (i == 0 || !strchr("<>!=", text[i - 1])))
      return refuse(self, i, "a right-hand side cannot hold '='");
    if (text[i] == RC_POWER_SIGN || text[i] == '"')
      return refuse(self, i, "this cannot stand here");
  }
  return RC_OK;
}

static const double *variable_at(muParserHandle_t parser, int index) {
  const char *name;
  double *address;
  mupGetExprVar(parser, index, &name, &address);
  return address;
}

bool rc_expression_uses(muParserHandle_t parser, const double *variable) {
  for (int i = mupGetExprVarNum(parser) - 1; i >= 0; i--)
    if (variable_at(parser, i) == variable) return true;
  return false;
}

static rc_status read_lag(const expression *self, int open, int close, double *lag) {
  const rc_compiler *compiler = self->compiler;
  char text[RC_LONGEST_EXPRESSION];
  snprintf(text, sizeof text, "%*s%.*s", open, "", close + 1 - open, self->typed + open);
  if (!parses(compiler->parser, text)) return explain(self, text);
  rc_functions_mark_powers(text);
  *compiler->time = 0;
  bool constant = parses(compiler->parser, text) && mupGetExprVarNum(compiler->parser) == 1 &&
                  rc_expression_uses(compiler->parser, compiler->time);
  *lag = -mupEval(compiler->parser);
  for (int trial = 0; trial < 12; trial++) {
    const double time = *compiler->time = ldexp(M_PI, 2 * trial - 6);
    constant &= fabs(mupEval(compiler->parser) - time + *lag) <= 1e-12 * (time + fabs(*lag));
  }
  if (!constant)
    return refuse(self, open,
                  "a * is missing, or this is a delay and not the time t minus a constant");
  return *lag >= 0 ? RC_OK : refuse(self, open, "this lies in the future");
}

static rc_status name_delay(const expression *self, rc_delay delay, rc_flow *flow, char *name) {
  int index = 0;
  while (index < flow->delay_count &&
         (flow->delays[index].variable != delay.variable || flow->delays[index].lag != delay.lag))
    index++;
  RC_REQUIRE(index < RC_MAX_DELAYS, RC_BAD_INPUT, "%s: there may be at most %d delayed terms",
             self->key, RC_MAX_DELAYS);
  flow->delays[index] = delay;
  flow->delay_count = RC_MAX(flow->delay_count, index + 1);
  sprintf(name, "__%hd", (short)index); /* no longer than x(t-1) */
  RC_REQUIRE(!strstr(self->typed, name), RC_BAD_INPUT, "%s: the name %s is reserved", self->key,
             name);
  mupDefineVar(self->compiler->parser, name, &self->compiler->delayed[index]);
  return RC_OK;
}

static int find_variable(const rc_flow *flow, const char *name, size_t length) {
  for (int i = 0; i < flow->dimension; i++)
    if (strlen(flow->names[i]) == length && !strncmp(flow->names[i], name, length)) return i;
  return -1;
}

static rc_status replace_delays(const expression *self, rc_flow *flow, char *text) {
  for (int at = 0, length; text[at]; at += RC_MAX(length, 1)) {
    length = name_length(text + at);
    const int open = at + length + (int)strspn(text + at + length, " \t");
    rc_delay delay = {.variable = text[open] == '(' ? find_variable(flow, text + at, length) : -1};
    if (delay.variable < 0) continue;
    const int close = closing(text, open);
    RC_TRY(read_lag(self, open, close, &delay.lag));
    if (flow->is_map && delay.lag != floor(delay.lag))
      return refuse(self, open, "a map's delay must be a whole number");
    memset(text + open, ' ', close + 1 - open);
    if (delay.lag == 0) continue;
    char name[16];
    RC_TRY(name_delay(self, delay, flow, name));
    memset(text + at, ' ', length);
    memcpy(text + at, name, strlen(name)); /* NOLINT(bugprone-not-null-terminated-result) */
  }
  return RC_OK;
}

rc_status rc_expression_compile(const rc_compiler *compiler, const rc_equation *equation,
                                rc_flow *flow, char text[RC_LONGEST_EXPRESSION]) {
  expression self = {compiler, equation->right_side, ""};
  snprintf(self.key, sizeof self.key, flow->is_map ? "next.%s" : "d%s/dt", equation->variable);
  RC_REQUIRE(self.typed && *self.typed, RC_BAD_INPUT, "%s is missing", self.key);
  RC_REQUIRE(strlen(self.typed) < RC_LONGEST_EXPRESSION, RC_BAD_INPUT,
             "%s has more than %d characters", self.key, RC_LONGEST_EXPRESSION - 1);
  RC_TRY(check_signs(&self));
  stpcpy(text, self.typed);
  /* First as it stands, since a variable may share its name with a function. */
  if (parses(compiler->parser, text)) return RC_OK;
  RC_TRY(replace_delays(&self, flow, text));
  return parses(compiler->parser, text) ? RC_OK : explain(&self, text);
}
