/* A user's own matrix, as a list of its links. */
#pragma once

#include "matrix/links.h"
#include "matrix/spec.h"

typedef struct {
  int from, to;
  double weight;
  size_t line; /* of the file, for messages */
} rc_link;

struct rc_own_matrix {
  rc_links links; /* a row for each target, with rising columns */
  bool symmetric;
  bool fits_int8;
  double radius;
  uint64_t fingerprint;
  char *names;     /* of the nodes, one a line; NULL if they are numbered */
  char note[1024]; /* how it was read */
};

/* Fills all but the radius, the names and the note. Sorts `list`, and drops its zeros. Refuses a
 * link that is listed twice or has no place among the nodes. */
rc_status rc_own_matrix_build(int nodes, rc_link *list, size_t count, rc_own_matrix *matrix);
/* The same from nodes x nodes weights. */
rc_status rc_own_matrix_of_table(int nodes, const double *weights, rc_own_matrix *matrix);
rc_status rc_own_matrix_find_radius(rc_own_matrix *matrix);
/* The links whose reverse is there too, whatever its weight. Links to oneself do not count. */
size_t rc_own_matrix_mutual_links(const rc_own_matrix *matrix);
void rc_own_matrix_release(rc_own_matrix *matrix);
