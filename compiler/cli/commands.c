/* The table of commands, from which come the help, the manual page and the shells' completion. */
#include "compiler/cli/command.h"

const struct command *const commands[] = {
    &init_command,    &build_command,   &run_command,        &check_command,
    &plan_command,    &lock_command,    &test_command,       &import_command,
    &offsets_command, &letters_command, &replay_command,     &verify_command,
    &schema_command,  &manual_command,  &completion_command, NULL,
};

const char *const exit_code_meanings[] = {
    [KS_EXIT_OK] = "fine",
    [KS_EXIT_FAULT] = "the spec, a test, a record or a table is at fault",
    [KS_EXIT_USAGE] = "wrong usage",
    [KS_EXIT_UNREACHABLE] = "a service could not be reached, or refused the login",
    NULL,
};

struct ks_flags command_flags(struct ks_arena *arena, const struct command *command)
{
    struct ks_flags all = {0};
    for (const struct flag *flag = command->flags; flag && flag->name; flag++)
        ks_push(arena, &all, {flag->name, flag->value, flag->help});
    if (command->runs)
        ks_flags_list(arena, command->runs_as, &all);
    return all;
}
