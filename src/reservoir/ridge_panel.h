/* A slice A of the states that every member holds whole, and whose A A' the Gram matrix gains. Each
 * member can then update its own columns without a message, which pdsyrk does not exploit. */
#pragma once

#include "reservoir/ridge_system.h"

enum { RC_PANEL_DEPTH = 384 };

typedef struct {
  rc_form form; /* in which `values` holds A, column-major */
  int rows;     /* of A */
  int order;    /* the rows that enter the Gram matrix; the others are targets */
  int stride;   /* between the columns of `values` */
  bool rounded; /* the first rows, by rc_gram_round */
  char *packed; /* those rows as integers, if the kernel can use them */
  double *values;
  double *own; /* the rows of A that match this member's columns of the Gram matrix, side by side */
} rc_ridge_panel;

rc_ridge_panel rc_ridge_panel_shape(rc_form form, int order, int targets, bool rounded);
size_t rc_ridge_panel_bytes(const rc_ridge_panel *panel, int group_size);
rc_status rc_ridge_panel_allocate(rc_ridge_panel *panel, const rc_group *group);
void rc_ridge_panel_release(rc_ridge_panel *panel);

/* The system gains A A', where A has `depth` columns so far. */
rc_status rc_ridge_panel_accumulate(const rc_ridge_panel *panel, int depth,
                                    const rc_ridge_system *system);
