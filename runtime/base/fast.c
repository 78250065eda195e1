/* The copies of the fast paths that are called rather than inlined; see runtime/abi/fast.h. */
#define KS_FAST __attribute__((aligned(64), flatten))
#include "build/generated/kspec.h"
