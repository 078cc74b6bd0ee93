/* A result in the making. It lies beside the journals, which record how far it has come, so that
 * one try goes on where another stopped. Once it is laid out, HDF5 does not touch it again, and a
 * kill cannot harm it. */
#pragma once

#include "base/fingerprint.h"
#include "result/result_write.h"

typedef struct {
  const rc_plan *plan;
  const rc_journal_index *journals;
  rc_record_list records;
  uint64_t key; /* of all that decides the result, and of the records of its fits */
  struct {
    uint64_t id; /* of this file; with the point's number, the key of a point's places */
    uint64_t earlier_result, resume_offset;
    int steps; /* of the layout, that are done */
  } state;
} rc_draft;

rc_status rc_draft_begin(const rc_plan *plan, const rc_journal_index *journals, rc_draft *draft);
void rc_draft_release(rc_draft *draft);

/* On one rank, once the journals' index has the fits: takes up the draft of an earlier try, or
 * starts one.
 */
void rc_draft_find(rc_draft *draft);
/* Lays out at least one more point, and goes on until the poll stops it. Meanwhile the file is
 * called `scratch`, since a kill would leave it unusable. */
rc_status rc_draft_lay_out(rc_draft *draft, const char *scratch, int ranks, const rc_poll *poll,
                           rc_journal *journal);
void rc_draft_path(const rc_draft *draft, char path[PATH_MAX]);

/* What is left to fill: each point's example (piece 0) and networks, and, as if it were one more
 * point, the batches of /resume. */
int rc_draft_pieces(const rc_draft *draft, int point);
rc_status rc_draft_places(const rc_draft *draft, const rc_point_records *records,
                          rc_places *places);
typedef enum { RC_PIECE_WRITTEN, RC_PIECE_CHECKED } rc_piece_state;
/* With a piece's number, the key of the record that says so. That of a written piece holds its
 * receipts. */
static inline uint64_t rc_draft_piece_key(const rc_draft *draft, int point, rc_piece_state state) {
  return rc_fingerprint_join(draft->state.id, 2 * (uint64_t)point + state);
}

void rc_draft_discard(const rc_draft *draft);
/* Gives the finished draft this name. */
rc_status rc_draft_finish(const rc_draft *draft, const char *path);
