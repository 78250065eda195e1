/* A kspec pipeline. It is generated: edit the spec instead.
 *
 * Each version of a schema has a function, which decodes the fields that the pipeline reads and
 * writes the target's wire bytes. KS_READ, KS_COMPUTE and KS_WRITE refuse the record, naming the
 * field, when their call fails. A function with a KS_RELAY, which turns fields straight into cells,
 * is followed by one that explains the records that it refuses. */
/* @options */
#include "kspec.h"

/* @tables */
/* @functions */
/* @streams */
static const struct ks_stream *const streams[] = {
    /* @stream_list */
    0,
};

/* Variables are resolved when the program starts. */
static const struct ks_setting settings[] = {
    /* @settings */
    {0},
};

/* @variables */
static const struct ks_file files[] = {
    /* @files */
    {0},
};

const struct ks_program kspec_program = {
    .abi_version = KS_ABI_VERSION,
    .size = sizeof(struct ks_program),
    /* @name */
    .settings = settings,
    .streams = streams,
    .files = files,
    /* @variables_member */
};
