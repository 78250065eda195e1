/* The command line of a running pipeline: the same for a built binary and for `kspec run`. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "runtime/base/arena.h"
#include "runtime/base/log.h"
#include "runtime/base/status.h"

#define KS_VERSION "0.2.0"

enum ks_command {
    KS_COMMAND_RUN,
    KS_COMMAND_OFFSETS,
    KS_COMMAND_REPLAY,
    KS_COMMAND_LETTERS,
    KS_COMMAND_VERIFY,
};

/* A time that was not given. Kafka has none before 1970. */
#define KS_NO_TIME (-1)

enum ks_reset {
    KS_RESET_NONE,
    KS_RESET_EARLIEST,
    KS_RESET_LATEST,
    KS_RESET_GROUP,
    KS_RESET_TIME,
};

struct ks_offset_choice {
    const char *topic;
    int32_t partition;
    int64_t offset;
};

/* Which dead letters are meant. NULL, a negative number or an empty list passes all. */
struct ks_letter_filter {
    const char *cause, *stage, *topic;
    int64_t partition, from, to;
    KS_LIST(int64_t) offsets;
};

struct ks_options {
    enum ks_command command;
    bool help, version;
    enum ks_level log_level;
    bool log_json;
    bool json; /* of what a command prints */

    const char *group;
    bool until_end, dry_run, force;
    int64_t from, to;
    int64_t limit; /* INT64_MAX for none */

    enum ks_reset reset;
    int64_t reset_time;
    KS_LIST(struct ks_offset_choice) set;
    bool accept_gap;

    struct ks_letter_filter letters;
    int64_t discard; /* how many the filter has to choose; negative to keep them */

    struct {
        int64_t from;  /* the time of the first record that counts */
        int64_t shown; /* rows, for each table and kind of difference */
        struct ks_strings ignored;
    } verify;
};

/* Such a run reads the dead letters in place of the pipeline's topics. */
static inline bool ks_reads_letters(const struct ks_options *options)
{
    return options->command == KS_COMMAND_REPLAY || options->command == KS_COMMAND_LETTERS;
}

/* Returns false for wrong usage. */
bool ks_options_parse(struct ks_options *options, int argc, char **argv, struct ks_arena *arena,
                      struct ks_error *error);

struct ks_flag_usage {
    const char *name;
    const char *value; /* what its value is called; NULL for a switch */
    const char *help;
};

struct ks_flags {
    struct ks_flag_usage *items;
    size_t count, capacity;
};

/* Appends the command's flags. */
void ks_flags_list(struct ks_arena *arena, enum ks_command command, struct ks_flags *list);

/* One on each line. */
const char *ks_flags_help(struct ks_arena *arena, const struct ks_flags *list);

/* Is the next argument this flag's value? Not so for "--limit=5". */
bool ks_flag_takes_value(const char *flag);
