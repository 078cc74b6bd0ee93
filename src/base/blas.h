/* The two things that each BLAS does in its own way. */
#pragma once

/* One rank is one core; more threads would also change the last bits of results. */
void rc_blas_use_one_thread(void);
/* What decides the last bits: OpenBLAS's kernel, or another library's name and its variant. */
const char *rc_blas_core(void);
