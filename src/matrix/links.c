#include "matrix/links.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

rc_status rc_links_allocate(int rows, size_t count, rc_links *links) {
  *links = (rc_links){0};
  RC_ALLOCATE(links->start, rows + 1);
  RC_ALLOCATE(links->columns, count);
  RC_ALLOCATE(links->weights, count);
  return RC_OK;
}

void rc_links_release(rc_links *links) {
  free(links->start);
  free(links->columns);
  free(links->weights);
  *links = (rc_links){0};
}

void rc_links_multiply(void *context, const double *x, double *y) {
  const rc_links *links = context;
  for (int i = 0; i < links->rows; i++) {
    double sum = 0;
    for (size_t k = links->start[i]; k < links->start[i + 1]; k++)
      sum += links->weights[k] * x[links->columns[k]];
    y[i] = sum;
  }
}

/* Tarjan's search for strongly connected components, without recursion. */
typedef struct {
  int order, low;   /* when it was reached, from 1; the earliest open node that it reaches */
  int parent, next; /* on the search path; on the stack of open nodes */
  int component;    /* its root's order; 0 while open */
  size_t link;      /* the next to follow */
} search_node;

static void search_from(const rc_links *links, search_node *nodes, int root, int *reached) {
  int open = -1;
  nodes[root].parent = -1;
  for (int i = root; i >= 0;) {
    search_node *node = &nodes[i];
    if (!node->order) {
      node->order = node->low = ++*reached;
      node->link = links->start[i];
      node->next = open;
      open = i;
    }
    if (node->link == links->start[i + 1]) {
      for (; node->low == node->order && !node->component; open = nodes[open].next)
        nodes[open].component = node->order;
      i = node->parent;
      continue;
    }
    const int j = links->columns[node->link];
    if (!nodes[j].order) {
      nodes[j].parent = i;
      i = j;
      continue;
    }
    if (!nodes[j].component) node->low = RC_MIN(node->low, nodes[j].low);
    node->link++;
  }
}

rc_status rc_links_keep_cycles(rc_links *links, int *component) {
  RC_AUTO search_node *nodes = NULL;
  RC_ALLOCATE(nodes, links->rows);
  for (int i = 0, reached = 0; i < links->rows; i++)
    if (!nodes[i].order) search_from(links, nodes, i, &reached);
  size_t kept = 0, k = 0;
  for (int i = 0; i < links->rows; i++) {
    for (; k < links->start[i + 1]; k++) {
      if (nodes[links->columns[k]].component != nodes[i].component) continue;
      links->columns[kept] = links->columns[k];
      links->weights[kept++] = links->weights[k];
    }
    links->start[i + 1] = kept;
    component[i] = nodes[i].component - 1;
  }
  return RC_OK;
}

int rc_links_normalise(rc_links *links) {
  double largest = 0;
  for (size_t k = 0; k < rc_links_count(links); k++)
    largest = RC_MAX(largest, fabs(links->weights[k]));
  const int exponent = largest > 0 ? ilogb(largest) : 0;
  for (size_t k = 0; k < rc_links_count(links); k++)
    links->weights[k] = ldexp(links->weights[k], -exponent);
  return exponent;
}
