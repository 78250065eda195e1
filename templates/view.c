/* Shows records as JSON, for `kspec letters`. It is generated. */
#define KS_NO_INLINE
#include "kspec.h"

/* @view */
static const struct ks_stream *const streams[] = {
    /* @stream_list */
    0,
};

const struct ks_program kspec_program = {
    .abi_version = KS_ABI_VERSION,
    .size = sizeof(struct ks_program),
    .streams = streams,
};
