#pragma once

/* Compiles a simple loop for each vector width, and picks one when the program starts. */
#ifdef __x86_64__
#define RC_WIDEST_VECTORS __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define RC_WIDEST_VECTORS
#endif
