#include "ensemble/shared_sums.h"

#include <sched.h>
#include <stdatomic.h>
#include <string.h>

#include "base/vectors.h"

/* Every member reads every other's terms, so larger groups are better off dividing the sum. */
enum { LARGEST_GROUP = 8, SPINS_BEFORE_YIELD = 2000 };

/* Sums alternate between two sets of terms: a member can be one sum ahead of another, but not two.
 */
struct rc_sum_slot {
  atomic_ulong sums;
  char rest_of_line[128 - sizeof(atomic_ulong)];
  double terms[2][RC_SUM_PIECE];
};

void rc_shared_sums_open(MPI_Comm members, rc_shared_sums *memory) {
  *memory = (rc_shared_sums){0};
  MPI_Comm_size(members, &memory->size);
  MPI_Comm_rank(members, &memory->member);
  MPI_Comm node;
  int neighbours, unit;
  MPI_Comm_split_type(members, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_size(node, &neighbours);
  MPI_Comm_set_errhandler(node,
                          MPI_ERRORS_RETURN); /* a site may have switched shared windows off */
  MPI_Aint bytes = sizeof *memory->slots;
  struct rc_sum_slot *own;
  if (neighbours == memory->size && memory->size <= LARGEST_GROUP &&
      MPI_Win_allocate_shared(bytes, 1, MPI_INFO_NULL, node, &own, &memory->window) ==
          MPI_SUCCESS) {
    MPI_Win_shared_query(memory->window, 0, &bytes, &unit, &memory->slots);
    atomic_store(&own->sums, 0);
    MPI_Barrier(node);
  }
  MPI_Comm_free(&node);
}

void rc_shared_sums_close(rc_shared_sums *memory) {
  if (memory->slots) MPI_Win_free(&memory->window);
}

static void await(const atomic_ulong *sums, unsigned long wanted, MPI_Comm members) {
  for (long spins = 0; atomic_load_explicit(sums, memory_order_acquire) < wanted; spins++) {
    if (spins < SPINS_BEFORE_YIELD) continue;
    /* The other member may need this core, or the rest of a message that MPI still holds here. */
    int unused;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, members, &unused, MPI_STATUS_IGNORE);
    sched_yield();
  }
}

RC_WIDEST_VECTORS static void add(int count, const double *restrict terms, double *restrict sums) {
  for (int i = 0; i < count; i++) sums[i] += terms[i];
}

void rc_shared_sums_sum(rc_shared_sums *memory, MPI_Comm members, double *values, int count) {
  const int set = (int)(++memory->sums % 2);
  struct rc_sum_slot *own = &memory->slots[memory->member];
  memcpy(own->terms[set], values, count * sizeof *values);
  atomic_store_explicit(&own->sums, memory->sums, memory_order_release);
  /* The first addition commutes, so the first two members can start from their own terms. */
  const bool starts_with_own = memory->member < 2;
  for (int member = 0; member < memory->size; member++) {
    const struct rc_sum_slot *slot = &memory->slots[member];
    await(&slot->sums, memory->sums, members);
    if (member == 0 && !starts_with_own)
      memcpy(values, slot->terms[set], count * sizeof *values);
    else if (slot != own || !starts_with_own)
      add(count, slot->terms[set], values);
  }
}
