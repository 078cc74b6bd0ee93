#include "matrix/links.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static size_t link_room(size_t count, const rc_matrix_spec *spec) {
  return count + rc_stripe_count(spec) * RC_TILE_AREA + 1;
}

size_t rc_links_bytes(const rc_part *part) {
  return link_room(rc_part_link_bound(part), &part->spec) * (sizeof(uint16_t) + sizeof(double)) +
         (part->stripes.count * RC_TILE + 1) * sizeof(size_t);
}

/* Skips 16 zeros at a time. */
static inline size_t list_row(rc_links *links, size_t count, const char *row, int tiles,
                              size_t bytes) {
  static const double zeros[RC_TILE];
  for (int left = 0; left < tiles * RC_TILE; left += RC_TILE) {
    if (memcmp(row + left * bytes, zeros, RC_TILE * bytes) == 0) continue;
    for (int j = left; j < left + RC_TILE; j++) {
      const double weight = bytes == 1 ? ((const int8_t *)row)[j] : ((const double *)row)[j];
      links->columns[count] = (uint16_t)j;
      links->weights[count] = weight;
      count += weight != 0;
    }
  }
  return count;
}

rc_status rc_links_allocate(int rows, size_t count, const rc_matrix_spec *spec, rc_links *links) {
  *links = (rc_links){0};
  RC_ALLOCATE(links->start, rows + 1);
  RC_ALLOCATE(links->columns, link_room(count, spec));
  RC_ALLOCATE(links->weights, link_room(count, spec));
  return RC_OK;
}

void rc_links_append(rc_links *links, const rc_stripe *stripe) {
  const size_t bytes = rc_weight_bytes(&stripe->part->spec);
  for (int r = 0; r < RC_TILE; r++, links->rows++) {
    const char *row = (const char *)stripe->weights + r * stripe->stride * bytes;
    const size_t count = links->start[links->rows];
    links->start[links->rows + 1] =
        bytes == 1 ? list_row(links, count, row, stripe->tiles, 1)
                   : list_row(links, count, row, stripe->tiles, sizeof(double));
  }
}

static rc_status list_stripe(void *context, const rc_stripe *stripe) {
  rc_links *links = context;
  rc_links_append(links, stripe);
  return rc_part_check_links(stripe->part, links->start[links->rows]);
}

rc_status rc_links_create(const rc_part *part, rc_part_summary *summary, rc_links *links) {
  RC_TRY(rc_links_allocate(part->stripes.count * RC_TILE, rc_part_link_bound(part), &part->spec,
                           links));
  return rc_part_walk(part, list_stripe, links, summary);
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

rc_status rc_links_keep_cycles(rc_links *links) {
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
  }
  return RC_OK;
}
