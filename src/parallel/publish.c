/* From the journals to the result file, on all ranks. */
#include <errno.h>
#include <string.h>

#include "rc/ensemble.h"
#include "store/result_write.h"

typedef struct {
  rc_world *world;
  const rc_plan *plan;
  const rc_ledger *ledger;
  const char *path;
  int turn; /* deals out pieces of work to the groups */
} publication;

static bool is_our_turn(publication *self) {
  return self->turn++ % self->world->group_count == self->world->group_index;
}

/* Rank 0 gets `recalls` digests for each point. */
static rc_status digest_points(publication *self, int recalls, rc_digest *digests) {
  const size_t point_bytes = recalls * sizeof *digests;
  for (int point = 0; point < self->plan->point_count; point++) {
    if (!is_our_turn(self)) continue;
    RC_SCOPED(rc_harvest_release) rc_harvest harvest;
    RC_TRY(rc_harvest_create(self->plan, self->ledger, point, &harvest));
    RC_TRY(rc_digest_point(&harvest, self->world->group, digests + (size_t)point * recalls));
  }
  if (self->world->group->member > 0) memset(digests, 0, self->plan->point_count * point_bytes);
  rc_world_reduce(self->world, digests, (int)(self->plan->point_count * point_bytes), MPI_BYTE,
                  MPI_BOR);
  return RC_OK;
}

/* Each rank sums its share of the replicas' histograms, and a reduction gives rank 0 the whole. */
static rc_status sum_histograms(const rc_world *world, const rc_harvest *harvest,
                                int64_t **totals) {
  const int recalls = rc_recall_count(&harvest->experiment.settings),
            sizes = harvest->experiment.settings.reservoir.nodes + 1;
  RC_ALLOCATE(*totals, 2 * recalls * sizes);
  for (int recall = 0; recall < recalls; recall++) {
    int64_t *trained = *totals + 2 * recall * sizes, *driven = trained + sizes;
    RC_SCOPED(rc_census_release) rc_census census = {0};
    for (int replica = world->rank; replica < harvest->replicas; replica += world->size) {
      RC_TRY(rc_harvest_census(harvest, recall, replica, &census));
      for (int s = 0; s < sizes; s++) trained[s] += census.trained[s];
      for (int s = 0; census.driven && s < sizes; s++) driven[s] += census.driven[s];
    }
  }
  rc_world_reduce(world, *totals, 2 * recalls * sizes, MPI_INT64_T, MPI_SUM);
  return RC_OK;
}

static rc_status lay_out(publication *self) {
  const rc_plan *plan = self->plan;
  const bool writes = self->world->rank == 0;
  RC_SCOPED(rc_experiment_release) rc_experiment prepared = {0};
  RC_AUTO rc_digest *digests = NULL;
  RC_TRY(rc_plan_describe(plan, 0, &prepared));
  const int recalls = rc_recall_count(&prepared.settings);
  RC_ALLOCATE(digests, (size_t)plan->point_count * recalls);
  RC_TRY(digest_points(self, recalls, digests));

  hid_t file = 0; /* not closed after a failure, which HDF5 may not survive */
  if (writes) RC_TRY(rc_h5_create(self->path, &file));
  if (writes) RC_TRY(rc_lay_out_root(file, plan, self->ledger, self->world->size));
  for (int point = 0; point < plan->point_count; point++) {
    RC_SCOPED(rc_harvest_release) rc_harvest harvest;
    RC_AUTO int64_t *totals = NULL;
    RC_TRY(rc_harvest_create(plan, self->ledger, point, &harvest));
    RC_TRY(sum_histograms(self->world, &harvest, &totals));
    if (writes)
      RC_TRY(
          rc_lay_out_point(file, &harvest, &prepared, digests + (size_t)point * recalls, totals));
  }
  if (writes) RC_TRY(rc_lay_out_scaling(file, plan, self->ledger));
  return writes ? rc_h5_close(&file) : RC_OK;
}

static rc_status fill_points(publication *self, rc_filler *filler) {
  for (int point = 0; point < self->plan->point_count; point++) {
    RC_SCOPED(rc_harvest_release) rc_harvest harvest;
    RC_TRY(rc_harvest_create(self->plan, self->ledger, point, &harvest));
    self->turn = point; /* or two groups would take turns at examples and networks, unequally */
    if (harvest.attempts > 0 && is_our_turn(self))
      RC_TRY(rc_fill_example(filler, &harvest, self->world->group));
    for (int replica = 0; replica < harvest.networks; replica++)
      if (is_our_turn(self)) RC_TRY(rc_fill_network(filler, &harvest, replica, self->world->group));
  }
  return RC_OK;
}

/* Only independent writes of raw data: collective ones hide a full disk. */
static rc_status fill(publication *self, rc_filler *filler) {
  rc_world *world = self->world;
  RC_H5 hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_fapl_mpio(access, world->all, MPI_INFO_NULL);
  filler->file = H5Fopen(self->path, H5F_ACC_RDWR, access);
  RC_REQUIRE(filler->file >= 0, RC_FAILED, "cannot open %s through MPI-IO: %s", self->path,
             strerror(errno));
  RC_TRY(fill_points(self, filler));
  RC_TRY(rc_fill_resume(filler, self->plan, self->ledger, world->rank, world->size));
  RC_TRY(
      rc_world_agree(world, RC_OK)); /* the early ranks sleep here; in the close they would spin */
  return rc_h5_close(&filler->file);
}

rc_status rc_ensemble_publish(rc_world *world, const rc_plan *plan, rc_ledger *ledger, rc_stop stop,
                              rc_output *output) {
  (void)stop;
  const rc_ledger old = *ledger;
  RC_TRY(rc_world_scan_ledger(world, old.folder, *old.result ? old.result : NULL, ledger));
  publication self = {.world = world, .plan = plan, .ledger = ledger, .path = output->temporary};
  RC_SCOPED(rc_filler_release) rc_filler filler = {0};
  RC_TRY(lay_out(&self));
  RC_TRY(rc_world_agree(world, RC_OK));
  RC_TRY(fill(&self, &filler));
  RC_TRY(rc_world_agree(world, RC_OK));
  RC_TRY(rc_world_agree(world, filler.count > 0 ? rc_filler_verify(&filler, self.path) : RC_OK));
  return rc_world_agree(world, world->rank == 0 ? rc_output_commit(output) : RC_OK);
}
