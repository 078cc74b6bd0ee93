/* A list of links: which columns hold what, and what its nodes are called. */
#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "table/matrix_parts.h"

enum { FROM, TO, WEIGHT, ROLES };

static const char *const role_names[ROLES][8] = {
    {"from", "source", "src", "pre", "presynaptic", "col", "column"},
    {"to", "target", "dst", "post", "postsynaptic", "row"},
    {"weight", "weights", "w", "strength", "value"}};

static int find_role(const rc_row *head, int role) {
  for (int column = 0; column < head->filled; column++)
    for (const char *const *name = role_names[role]; *name; name++)
      if (!strcasecmp(head->cells[column], *name)) return column;
  return -1;
}

bool rc_list_has_header(const rc_matrix_text *in) {
  return find_role(&in->head, FROM) >= 0 && find_role(&in->head, TO) >= 0;
}

/* Without a column named as such, the weights are in the only other one that holds numbers. */
static rc_status choose_named_columns(const rc_matrix_text *in, int columns[ROLES]) {
  for (int role = 0; role < ROLES; role++) columns[role] = find_role(&in->head, role);
  if (columns[WEIGHT] >= 0) return RC_OK;
  for (int i = 0; i < in->head.filled; i++) {
    if (i == columns[FROM] || i == columns[TO] || rc_kind(&in->head, i) == RC_CELL_EMPTY ||
        rc_kind(&in->row, i) == RC_CELL_WORD)
      continue;
    RC_REQUIRE(columns[WEIGHT] < 0, RC_BAD_INPUT,
               "'%.60s' or '%.60s' may hold the weights; name one of them 'weight'",
               in->head.cells[columns[WEIGHT]], in->head.cells[i]);
    columns[WEIGHT] = i;
  }
  return RC_OK;
}

/* The nodes in the order in which they first appear. */
typedef struct {
  struct hsearch_data index;
  struct node {
    char *name;
    double number; /* NAN for a word */
    size_t line, uses;
  } * nodes;
  int count;
} roster;

static void release_roster(roster *all) {
  hdestroy_r(&all->index);
  for (int i = 0; i < all->count; i++) free(all->nodes[i].name);
  free(all->nodes);
}

static rc_status enrol(roster *all, const rc_row *row, int column, size_t line, int *place) {
  const char *cell = rc_cell(row, column);
  RC_REQUIRE(*cell && !strchr(cell, '\n'), RC_BAD_INPUT, "line %zu has no node in column %d", line,
             column + 1);
  ENTRY *entry;
  if (!hsearch_r((ENTRY){(char *)cell, NULL}, FIND, &entry, &all->index)) {
    RC_REQUIRE(all->count < RC_MAX_NODES, RC_BAD_INPUT, "a reservoir has at most %d nodes",
               RC_MAX_NODES);
    struct node *node = &all->nodes[all->count++];
    *node = (struct node){.name = strdup(cell), .line = line};
    RC_REQUIRE(node->name, RC_FAILED, "out of memory");
    if (!rc_cell_number(cell, &node->number)) node->number = NAN;
    RC_REQUIRE(isnan(node->number) || (node->number >= 0 && node->number == rint(node->number)),
               RC_BAD_INPUT,
               "line %zu: '%.60s' is no node's number; a list has the columns from, to and "
               "weight, and a table is square",
               line, node->name);
    RC_REQUIRE(hsearch_r((ENTRY){node->name, node}, ENTER, &entry, &all->index), RC_FAILED,
               "out of memory");
  }
  *place = (int)((struct node *)entry->data - all->nodes);
  all->nodes[*place].uses++;
  return RC_OK;
}

static void number_nodes(rc_matrix_text *in, const roster *all, int base) {
  for (rc_link *link = in->links; link < in->links + in->count; link++) {
    link->from = (int)fmin(all->nodes[link->from].number - base, RC_MAX_NODES);
    link->to = (int)fmin(all->nodes[link->to].number - base, RC_MAX_NODES);
  }
  RC_MATRIX_NOTE(in, ", ", "nodes numbered from %d", base);
}

/* Numbers from 0 or 1 on are places. Any others are names, as words are. */
static rc_status place_nodes(rc_matrix_text *in, const roster *all) {
  double low = INFINITY, high = 0;
  const struct node *word = NULL;
  int words = 0;
  for (const struct node *node = all->nodes; node < all->nodes + all->count; node++) {
    low = fmin(low, node->number), high = fmax(high, node->number);
    if (isnan(node->number) && !words++) word = node;
  }
  RC_REQUIRE(!word || 2 * words > all->count, RC_BAD_INPUT,
             "line %zu has '%.60s' among numbered nodes; mend it, or start a note with #",
             word->line, word->name);
  if (!words && low <= 1 && high - low < RC_MAX_NODES) {
    in->nodes = (int)(high - low) + 1;
    RC_REQUIRE(2 * all->count > in->nodes, RC_BAD_INPUT,
               "only %d of the numbers up to %.0f occur, so they may be places or names; number "
               "the nodes without gaps, or list each unlinked node as linked to itself by weight 0",
               all->count, high);
    number_nodes(in, all, (int)low);
    return RC_OK;
  }
  in->nodes = all->count;
  size_t length = 0;
  for (const struct node *node = all->nodes; node < all->nodes + all->count; node++)
    RC_TRY(rc_matrix_add_name(in, node->name, &length));
  RC_MATRIX_NOTE(in, ", ", "named nodes in order of appearance");
  return RC_OK;
}

/* A header of other words shows in a word where the rows have a number. */
static bool starts_with_words(const rc_matrix_text *in) {
  const int last = in->row.filled - 1;
  return rc_kind(&in->head, 0) != RC_CELL_NUMBER && rc_kind(&in->head, 1) != RC_CELL_NUMBER &&
         rc_kind(&in->head, last) == RC_CELL_WORD && rc_kind(&in->row, last) == RC_CELL_NUMBER;
}

rc_status rc_list_parse(rc_matrix_text *in, bool market) {
  const bool named = rc_list_has_header(in), skips = market || named || starts_with_words(in);
  const int width = named ? in->head.filled : in->row.filled;
  int columns[ROLES] = {market, !market, width == 3 ? 2 : -1};
  if (named) RC_TRY(choose_named_columns(in, columns));
  RC_SCOPED(release_roster) roster all = {0};
  RC_ALLOCATE(all.nodes, RC_MAX_NODES);
  RC_REQUIRE(hcreate_r(2 * RC_MAX_NODES, &all.index), RC_FAILED, "out of memory");
  rc_line line = in->first;
  for (bool more = !skips || rc_content_next(&line); more; more = rc_content_next(&line)) {
    rc_link link = {.weight = 1, .line = line.number};
    RC_TRY(rc_matrix_row(in, &line, width));
    RC_TRY(enrol(&all, &in->row, columns[FROM], line.number, &link.from));
    RC_TRY(enrol(&all, &in->row, columns[TO], line.number, &link.to));
    if (columns[WEIGHT] >= 0)
      RC_TRY(rc_matrix_weight(in, line.number, columns[WEIGHT], &link.weight));
    RC_TRY(rc_matrix_add_link(in, link));
  }
  RC_REQUIRE(in->count, RC_BAD_INPUT, "it lists no link");
  const bool lone_words = width == 2 && all.count > 2 && isnan(all.nodes[0].number) &&
                          all.nodes[0].uses + all.nodes[1].uses == 2;
  const bool as_pandas = width == 3 && in->separator != ' ' && rc_counts_columns(&in->head, 0);
  RC_REQUIRE(skips || !(lone_words || as_pandas), RC_BAD_INPUT,
             "line %zu may be a link or a header; start the list with the header from, to%s",
             in->first.number, width == 3 ? ", weight" : "");
  RC_MATRIX_NOTE(in, "", "a list of links from column %d to column %d", columns[FROM] + 1,
                 columns[TO] + 1);
  if (columns[WEIGHT] >= 0)
    RC_MATRIX_NOTE(in, " ", "with weights in column %d", columns[WEIGHT] + 1);
  else
    RC_MATRIX_NOTE(in, ", ", "each of weight 1");
  if (!market) return place_nodes(in, &all);
  double sizes[2];
  for (int i = 0; i < 2; i++)
    RC_REQUIRE(rc_cell_number(rc_cell(&in->head, i), &sizes[i]) && sizes[i] == sizes[0],
               RC_BAD_INPUT, "line %zu does not give the size of a square matrix",
               in->first.number);
  double announced = 0;
  rc_cell_number(rc_cell(&in->head, 2), &announced);
  RC_REQUIRE(announced == (double)in->count, RC_BAD_INPUT, "it announces %.0f links, but has %zu",
             announced, in->count);
  in->nodes = (int)fmax(0, fmin(sizes[0], INT32_MAX));
  number_nodes(in, &all, 1);
  return RC_OK;
}
