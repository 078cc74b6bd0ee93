#pragma once

/* Compiles a simple loop for each vector width, and picks one when the program starts. Only for
 * static functions: GCC would export any other from the shared libraries. */
#ifdef __x86_64__
#define RC_WIDEST_VECTORS __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define RC_WIDEST_VECTORS
#endif
