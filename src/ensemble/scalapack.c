#include "ensemble/scalapack.h"

#include "base/memory.h"

/* ScaLAPACK ships no header. Its Fortran routines take the length of each string at the end. */
int Csys2blacs_handle(MPI_Comm communicator);
void Cfree_blacs_system_handle(int handle);
void Cblacs_gridinit(int *grid, const char *order, int rows, int columns);
void Cblacs_set(int grid, int what, const int *value);
void Cblacs_gridexit(int grid);
void Cblacs_exit(int keep_mpi);

#define MATRIX(name)                                                                               \
  double *name, const int *name##_row, const int *name##_column, int *name##_layout
void pdsyrk_(const char *triangle, const char *form, const int *n, const int *k,
             const double *alpha, MATRIX(a), const double *beta, MATRIX(c));
void pdgemm_(const char *a_form, const char *b_form, const int *m, const int *n, const int *k,
             const double *alpha, MATRIX(a), MATRIX(b), const double *beta, MATRIX(c));
void pdtrsm_(const char *side, const char *triangle, const char *form, const char *diagonal,
             const int *m, const int *n, const double *alpha, MATRIX(a), MATRIX(b));
void pdpotrf_(const char *triangle, const int *n, MATRIX(a), int *info, size_t);
void pdsyev_(const char *job, const char *triangle, const int *n, MATRIX(a), double *eigenvalues,
             MATRIX(vectors), double *work, const int *work_count, int *info, size_t, size_t);

/* PBLAS asks this function how deep to make its local products, and means it to be replaced. Its
 * own answer, 32, makes them much slower. */
int pilaenv_(const int *grid, const char *precision);
int pilaenv_(const int *grid, const char *precision) {
  (void)grid, (void)precision;
  return 2 * RC_COLUMN_BLOCK;
}

typedef struct {
  double *values;
  int row, column; /* from 1 */
  int descriptor[9];
} operand;

#define PASS(operand) (operand).values, &(operand).row, &(operand).column, (operand).descriptor

static const double ONE = 1;

static operand describe(const rc_group *group, rc_dense matrix) {
  enum { DENSE = 1 };
  const int grid = ((const rc_scalapack *)group->algebra)->grid;
  return (operand){matrix.values,
                   matrix.row + 1,
                   matrix.column + 1,
                   {DENSE, grid, matrix.stride, matrix.columns, RC_COLUMN_BLOCK, RC_COLUMN_BLOCK, 0,
                    0, matrix.stride}};
}

static const char *transpose_if(bool transposed) {
  return transposed ? "T" : "N";
}

static void add_square(const rc_group *group, rc_form form, int n, int k, double scale, rc_dense a,
                       rc_dense c) {
  operand factor = describe(group, a), sum = describe(group, c);
  pdsyrk_("L", transpose_if(form == RC_TRANSPOSED), &n, &k, &scale, PASS(factor), &ONE, PASS(sum));
}

static void add_product(const rc_group *group, int m, int n, int k, double scale, rc_dense a,
                        rc_dense b, rc_dense c) {
  operand left = describe(group, a), right = describe(group, b), sum = describe(group, c);
  pdgemm_("N", "T", &m, &n, &k, &scale, PASS(left), PASS(right), &ONE, PASS(sum));
}

static bool cholesky(const rc_group *group, int n, rc_dense a) {
  operand matrix = describe(group, a);
  int info;
  pdpotrf_("L", &n, PASS(matrix), &info, 1);
  /* In a single block, only the member that holds it learns of a failure. */
  double failures = info != 0;
  group->sum(group, &failures, 1);
  return failures == 0;
}

static void divide(const rc_group *group, rc_form form, int m, int n, rc_dense l, rc_dense b) {
  operand triangle = describe(group, l), side = describe(group, b);
  pdtrsm_("R", "L", transpose_if(form == RC_TRANSPOSED), "N", &m, &n, &ONE, PASS(triangle),
          PASS(side));
}

static rc_status eigenvalues(const rc_group *group, int n, rc_dense a, double *values) {
  operand matrix = describe(group, a);
  double needed;
  int count = -1, info;
  pdsyev_("N", "L", &n, PASS(matrix), values, PASS(matrix), &needed, &count, &info, 1, 1);
  count = (int)needed;
  RC_AUTO double *work = NULL;
  RC_ALLOCATE(work, count);
  pdsyev_("N", "L", &n, PASS(matrix), values, PASS(matrix), work, &count, &info, 1, 1);
  /* n + 1 only says that the members' last bits differ, which the exchange mends. */
  RC_REQUIRE(info == 0 || info == n + 1, RC_FAILED, "ScaLAPACK's pdsyev failed with code %d", info);
  group->exchange(group, values, n, sizeof *values);
  return RC_OK;
}

/* BLACS keeps its state for the whole process, and may be shut only after the last grid. */
static int open_grids;

void rc_scalapack_open(MPI_Comm members, rc_scalapack *scalapack) {
  int size;
  MPI_Comm_size(members, &size);
  scalapack->operators =
      (rc_linear_algebra){add_square, add_product, cholesky, divide, eigenvalues};
  scalapack->grid = scalapack->system = Csys2blacs_handle(members);
  Cblacs_gridinit(&scalapack->grid, "R", 1, size);
  /* Otherwise BLACS adds up messages in the order in which they happen to arrive. */
  enum { REPEATABLE = 15, COHERENT = 16 };
  Cblacs_set(scalapack->grid, REPEATABLE, &(int){1});
  Cblacs_set(scalapack->grid, COHERENT, &(int){1});
  open_grids++;
}

void rc_scalapack_close(rc_scalapack *scalapack) {
  Cblacs_gridexit(scalapack->grid);
  Cfree_blacs_system_handle(scalapack->system);
  if (--open_grids == 0) Cblacs_exit(1);
}
