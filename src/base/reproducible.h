/* SLEEF's functions whose bits, unlike the C library's, do not depend on the processor:
 * RC_REPRODUCIBLE(log, u10)(x). From SLEEF 4 on its plain functions are such; before, those choose
 * their code at run time. */
#pragma once

#include <sleef.h>

#if SLEEF_VERSION_MAJOR >= 4
#define RC_REPRODUCIBLE(name, accuracy) Sleef_##name##_##accuracy
#else
#define RC_REPRODUCIBLE(name, accuracy) Sleef_##name##d1_##accuracy##purec
#endif
