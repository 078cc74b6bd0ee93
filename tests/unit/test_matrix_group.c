/* Groups of processes that talk through shared memory. */
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "matrices.h"
#include "matrix/layout.h"

enum { MOST_MEMBERS = 5, MOST_NODES = 1100 };

typedef struct {
  double product[MOST_NODES], radius;
  int64_t links;
} outcome;

typedef struct {
  pthread_barrier_t barrier;
  double terms[MOST_MEMBERS][MOST_NODES];
  outcome outcomes[MOST_MEMBERS];
} board;

static void sum_on_board(const rc_group *group, double *values, size_t count) {
  board *shared = group->context;
  memcpy(shared->terms[group->member], values, count * sizeof *values);
  pthread_barrier_wait(&shared->barrier);
  memset(values, 0, count * sizeof *values);
  for (int member = 0; member < group->size; member++)
    for (size_t i = 0; i < count; i++) values[i] += shared->terms[member][i];
  pthread_barrier_wait(&shared->barrier);
}

static void exchange_on_board(const rc_group *group, void *values, int total, size_t item_bytes) {
  board *shared = group->context;
  const rc_span own = rc_group_share(group, group->member, total);
  memcpy((char *)shared->terms + own.first * item_bytes, (char *)values + own.first * item_bytes,
         own.count * item_bytes);
  pthread_barrier_wait(&shared->barrier);
  memcpy(values, shared->terms, total * item_bytes);
  pthread_barrier_wait(&shared->barrier);
}

/* In the fastest layout, if none is given. */
static rc_status compute(const rc_layout *layout, const rc_matrix_spec *spec, const rc_group *group,
                         outcome *result) {
  RC_AUTO double *x = random_vector(spec->nodes, 0);
  RC_SCOPED(rc_matrix_release) rc_matrix *matrix = NULL;
  RC_TRY(rc_matrix_create_in(layout ?: rc_layout_fastest(spec), spec, group, &matrix));
  rc_matrix_multiply(matrix, x, result->product);
  result->links = rc_matrix_links(matrix);
  return rc_matrix_radius(matrix, NULL, &result->radius);
}

/* The members take turns at the two kernels. */
static board *run_group(const rc_layout *layout, const rc_matrix_spec *spec, int size,
                        const int kernels[2]) {
  board *shared =
      mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  assert_true(shared != MAP_FAILED);
  pthread_barrierattr_t between_processes;
  pthread_barrierattr_init(&between_processes);
  pthread_barrierattr_setpshared(&between_processes, PTHREAD_PROCESS_SHARED);
  pthread_barrier_init(&shared->barrier, &between_processes, size);
  for (int member = 0; member < size; member++) {
    if (fork() != 0) continue;
    alarm(120); /* a member that is left waiting fails the test */
    rc_kernel_choose(rc_kernel_listed(kernels[member % 2]));
    const rc_group group = {.size = size,
                            .member = member,
                            .sum = sum_on_board,
                            .exchange = exchange_on_board,
                            .context = shared};
    _exit(compute(layout, spec, &group, &shared->outcomes[member]));
  }
  for (int member = 0, status; member < size; member++) {
    assert_true(wait(&status) > 0);
    assert_int_equal(status, 0);
  }
  return shared;
}

static void check_group(const rc_matrix_spec *spec, int size, const int kernels[2]) {
  outcome alone = {0};
  assert_ok(compute(NULL, spec, rc_group_alone(), &alone));
  board *shared = run_group(NULL, spec, size, kernels);
  const outcome *first = shared->outcomes;
  const double tolerance = spec->weights == RC_WEIGHTS_INT8 ? 0 : 1e-11;
  for (int member = 1; member < size; member++)
    assert_memory_equal(first + member, first, sizeof *first);
  for (int i = 0; i < spec->nodes; i++) assert_near(first->product[i], alone.product[i], tolerance);
  assert_near(first->radius, alone.radius, tolerance);
  assert_int_equal(first->links, alone.links);
  munmap(shared, sizeof *shared);
}

static void a_group_agrees_with_one_rank(void **state) {
  (void)state;
  const struct {
    int nodes, members;
    double density;
  } cases[] = {{3, 5, 1},      {20, 4, 0.1},  {133, 3, 0.001},
               {133, 2, 0.03}, {133, 5, 0.4}, {1100, 2, 0.7}};
  for (int kind = 0; kind < MATRIX_KINDS; kind++)
    for (int i = 0; i < RC_COUNT(cases) - (kind != 1); i++) {
      const rc_matrix_spec spec = spec_of(kind, cases[i].nodes, cases[i].density, i);
      FOR_EACH_KERNEL(kernel) check_group(&spec, cases[i].members, (int[]){kernel, kernel});
    }
}

/* The densities lie between the crossovers, so every layout meets every other. */
static void members_may_have_different_kernels(void **state) {
  (void)state;
  const double densities[] = {0.001, 0.01, 0.05, 0.1, 0.2, 0.4, 0.8};
  FOR_EACH_KERNEL(one) FOR_EACH_KERNEL(other) {
    for (int kind = 0; one < other && kind < MATRIX_KINDS; kind++)
      for (int i = 0; i < RC_COUNT(densities); i++) {
        const rc_matrix_spec spec = spec_of(kind, 100, densities[i], i);
        check_group(&spec, 2 + i % 2, (int[]){one, other});
      }
  }
}

static void strands_give_the_masked_bits_in_a_group(void **state) {
  (void)state;
  const int sizes[] = {20, 333};
  for (int kind = 2; kind < MATRIX_KINDS; kind++)
    for (int i = 0; i < RC_COUNT(sizes); i++) FOR_EACH_KERNEL(kernel) {
        const rc_matrix_spec spec = spec_of(kind, sizes[i], 0.3, i);
        board *masked = run_group(&rc_layout_masked, &spec, 3, (int[]){0, 0}),
              *strands = run_group(&rc_layout_strands, &spec, 3, (int[]){kernel, kernel});
        assert_memory_equal(strands->outcomes, masked->outcomes, sizeof masked->outcomes);
        munmap(masked, sizeof *masked);
        munmap(strands, sizeof *strands);
      }
}

static void members_hold_only_their_share(void **state) {
  (void)state;
  for (int kind = 0; kind < MATRIX_KINDS; kind++) {
    const rc_matrix_spec spec = spec_of(kind, 20000, 0.4, 0);
    assert_near((double)rc_matrix_bytes(&spec, 4) / (double)rc_matrix_bytes(&spec, 2), 0.5, 0.03);
    assert_true((double)rc_matrix_bytes(&spec, 4) < 0.27 * (double)rc_matrix_bytes(&spec, 1));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_group_agrees_with_one_rank),
                                     cmocka_unit_test(members_may_have_different_kernels),
                                     cmocka_unit_test(strands_give_the_masked_bits_in_a_group),
                                     cmocka_unit_test(members_hold_only_their_share)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
