/* Passing a failure up to the caller. */
#pragma once

#include "runtime/base/status.h"

/* Returns the call's status from the calling function, unless it is KS_OK. */
#define KS_TRY(call)                    \
    do {                                \
        enum ks_status tried_ = (call); \
        if (tried_ != KS_OK)            \
            return tried_;              \
    } while (0)
