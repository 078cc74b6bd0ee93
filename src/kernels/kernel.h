/* The per-step arithmetic around the matrix product. The kernel is chosen at run time; all give
 * the same bits. Vectors need no padding or alignment. */
#pragma once

#include "base/status.h"
#include "kernels/operands.h"

/* The best kernel that the processor has, or the one that RC_KERNEL asks for.
 * RC_BAD_INPUT if it asks for an unknown one, or one that this processor lacks. */
rc_status rc_kernel_name(const char **name);

/* The kernels of this build, whether or not the processor can run them: "generic" at index 0, then
 * ever faster ones, then NULL. */
const char *rc_kernel_listed(int index);

/* Uses this kernel from now on, whatever RC_KERNEL says; NULL asks for the best. A matrix keeps the
 * kernel under which it was created. */
rc_status rc_kernel_choose(const char *name);

/* activation = tanh(gain unit product + W_in input + bias), and
 * state = (1 - leak) state + leak activation.
 * `product` is overwritten with the activation. */
void rc_kernel_update(const rc_update *update, const double *input, double *product, double *state);

/* features = f(state): the nodes of odd index squared. */
void rc_kernel_features(int nodes, const double *state, double *features);

/* output = W_out f(state), with W_out outputs x nodes. */
void rc_kernel_readout(int nodes, int outputs, const double *readout, const double *state,
                       double *output);
