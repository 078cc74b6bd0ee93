/* Writing a result takes three passes. The groups fit the points; one rank lays the file out, with
 * all that is small; then the groups fill the large datasets, whose space is reserved. */
#pragma once

#include "fit/scaling.h"
#include "hdf5/h5_parts.h"
#include "journal/point_records.h"
#include "result/result.h"

/* /resume: the records that the result is made from, in attempt order. */
typedef struct {
  size_t count, bytes;
  rc_entry *entries;
  /* They are written in batches, each from one of these up to the next. */
  int batches;
  struct rc_batch {
    size_t entry, offset;
  } * starts;
} rc_record_list;

rc_status rc_record_list_create(const rc_plan *plan, const rc_journal_index *journals,
                                rc_record_list *list);
void rc_record_list_release(rc_record_list *list);

/* What the first pass finds of one recall. Plain data. */
typedef struct {
  rc_analysis analysis;
  double first_attempt[RC_MOST_MEASUREMENTS]; /* with its exponents, if the point is incomplete */
} rc_recall_fit;

/* Where the large datasets of one point lie. */
typedef struct {
  rc_reserved networks;
  struct {
    rc_reserved task, example;
  } recalls[RC_MAX_RECALLS];
  int64_t *links_before; /* each network */
} rc_places;

static inline void rc_places_release(rc_places *places) {
  rc_free_at(&places->links_before);
}

/* The layout pass. */
rc_status rc_lay_out_root(hid_t file, const rc_plan *plan, const rc_journal_index *journals,
                          int ranks);
rc_status rc_lay_out_resume(hid_t file, const rc_record_list *list, uint64_t *offset);
/* `prepared` is kept from point to point, for its sources. */
rc_status rc_lay_out_point(hid_t file, const rc_point_records *records, rc_experiment *prepared,
                           const rc_recall_fit *fits, rc_places *places);
rc_status rc_lay_out_networks(hid_t point, const rc_point_records *records,
                              const rc_verdict *verdicts, rc_places *places);
rc_status rc_lay_out_example(hid_t point, const rc_point_records *records,
                             const rc_verdict *verdicts, rc_places *places);

/* Copies what users added to one point of an earlier result; with `point` -1, to the rest of it. */
rc_status rc_carry_over(const rc_result *old, int point, const rc_plan *plan, hid_t file);

/* The filling pass. Collective over the group, whose first member writes. */
typedef struct {
  rc_filler *filler;
  const rc_group *group;
  const rc_point_records *records;
  const rc_places *places;
} rc_filling;

rc_status rc_fill_network(const rc_filling *filling, int replica);
rc_status rc_fill_example(const rc_filling *filling, rc_experiment *prepared, const rc_poll *poll);
/* Not collective. */
rc_status rc_fill_resume(rc_filler *filler, uint64_t offset, const rc_journal_index *journals,
                         const rc_record_list *list, int batch);
