/* The commands of the kspec tool, and their arguments. */
#pragma once

#include <stdbool.h>

#include "runtime/base/arena.h"
#include "runtime/base/status.h"
#include "runtime/run/options.h"

struct flag {
    const char *name;
    const char *value; /* what its value is called; NULL for a switch */
    const char *help;
};

struct arguments {
    struct ks_arena arena;
    const struct command *command;
    struct ks_strings paths;
    KS_LIST(struct flag) flags;  /* the command's own, as given */
    struct ks_strings run_flags; /* for ks_main */
};

struct command {
    const char *name;
    const char *operands; /* "" for none */
    const char *summary;
    const struct flag *flags; /* ends with one that has no name */
    bool many_paths;
    bool runs; /* also takes the flags of a built binary */
    enum ks_command runs_as;
    enum ks_exit (*run)(struct arguments *arguments);
};

extern const struct command build_command, check_command, import_command, lock_command;
extern const struct command init_command, plan_command, test_command;
extern const struct command run_command, offsets_command, letters_command, replay_command;
extern const struct command verify_command, schema_command, manual_command, completion_command;

/* Both end with NULL. */
extern const struct command *const commands[];
extern const char *const exit_code_meanings[];

/* Its own, and those that it has from a built binary. */
struct ks_flags command_flags(struct ks_arena *arena, const struct command *command);

/* Returns false after a message about wrong usage. */
bool arguments_parse(struct arguments *arguments, int argc, char **argv);

/* The last value of a flag, "" for a switch, or NULL when it was not given. */
const char *arguments_get(const struct arguments *arguments, const char *flag);

/* The value's index in `choices`, which ends with NULL: 0 when the flag was not given, and -1
 * after a message. */
int arguments_choice(struct arguments *arguments, const char *flag, const char *const *choices);

enum ks_exit usage_error(const struct command *command, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
