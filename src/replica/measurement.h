/* A measurement is one row of the table in measurements_table.c, and one function. Its place in
 * journals, results, summaries and JSON follows from the row. */
#pragma once

#include "fit/controls.h"
#include "replica/experiment.h"
#include "replica/record.h"

/* What is measured, and how it is combined. The first goes into the attempt's record, so the
 * settings that it depends on must affect replicas. The others are taken of accepted attempts and
 * go into a census, so theirs may affect only that. */
typedef enum {
  RC_EACH_ATTEMPT, /* a row for each attempt, and medians */
  RC_EACH_REPLICA, /* a row for each replica, and means */
  RC_MEAN,         /* one vector, the mean over the replicas */
  RC_HISTOGRAM,    /* their sum, and beside it p and replica_histograms; held sparse */
  RC_POOLED,       /* sums over blocks of replicas, which the result holds only figures of */
} rc_combination;

typedef struct rc_probe rc_probe;

typedef struct {
  const char *name; /* its path within a task, which may lead through groups */
  const char *units, *description;
  /* Called as the pass ends. `values` starts as NAN, or as zeros for a histogram. Collective. */
  rc_status (*measure)(const rc_probe *probe, double *values);
  rc_combination combination;
  bool vector;     /* has an axis of that length, even of one */
  bool whole;      /* is stored as int32 */
  bool interval;   /* its mean over the replicas is reported with an interval, as NAME_mean */
  rc_condition on; /* the pass that it is taken on */
  bool controlled; /* is also taken on every control, and stored in the control's group */
  /* How many values these settings ask for, or 0. Without it, always one. */
  int (*length)(const rc_experiment *experiment, int task);
  const char *mean;  /* if given, an attribute of the task that holds the mean */
  const char *label; /* in the summary, in place of the name; "" if that has its own words for it */
  /* For what needs every state of the pass. It keeps what it likes in probe->memory, which is
   * passed to `release` and then freed. */
  rc_status (*follow)(rc_probe *probe, int step, const double *state);
  void (*release)(void *memory);
  size_t (*bytes)(int nodes, int window, int group_size); /* of memory, if that is much */
} rc_measurement;

/* The rows that other code refers to. */
enum {
  RC_VALID_TIME,
  RC_DEVIATION,
  RC_D0,
  RC_ONE_STEP_ERROR,
  RC_CLOSED_LOOP_EXPONENT,
  RC_CONDITIONAL_EXPONENT,
  RC_CLUSTER_SIZES,
  RC_SILENT,
  RC_LYAPUNOV_SPECTRUM,
  RC_KAPLAN_YORKE,
  RC_SIGNATURE_SUMS,
  RC_TARGET_ERROR,
  RC_MOST_MEASUREMENTS = 48
};

extern const rc_measurement rc_measurements[];
extern const int rc_measurement_count;

typedef struct {
  char text[128];
} rc_name;

/* Within a task's group. */
rc_name rc_measurement_path(rc_condition condition, int row);
rc_name rc_measurement_mean(int row);
/* The dataset `name` beside a histogram. */
rc_name rc_measurement_beside(rc_condition condition, int row, const char *name);

/* One measurement of one recall, and its length. */
typedef struct {
  int recall;
  rc_condition condition;
  int row, length;
} rc_quantity;

rc_status rc_quantity_put(rc_quantity quantity, const double *values, rc_record *record);
/* Doubles, or for a histogram pairs of int32: an index, and its count. NULL if they are lacking. */
rc_array rc_quantity_find(rc_quantity quantity, const rc_record *record);

/* What the record of an attempt, or of a census, should hold of one recall. */
typedef struct {
  int recall;
  bool of_switch; /* which has no pass but its closed loop; the rest stays NAN */
  int lengths[RC_CONDITIONS][RC_MOST_MEASUREMENTS];
} rc_wanted;

rc_wanted rc_wanted_of(const rc_experiment *experiment, int recall, bool of_census);
/* Steps through them, from a zeroed `quantity`. */
bool rc_quantity_next(const rc_wanted *wanted, rc_quantity *quantity);
/* Those of the conditions up to `last`. */
bool rc_wanted_are_in(const rc_wanted *wanted, rc_condition last, const rc_record *record);
/* About what they take in a record or, if `dense`, in a result. */
size_t rc_wanted_bytes(const rc_wanted *wanted, bool dense);
