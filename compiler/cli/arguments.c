#include "compiler/cli/command.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "runtime/run/options.h"

enum ks_exit usage_error(const struct command *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("kspec: ", stderr);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fprintf(stderr, "\nSee `kspec %s%s--help`.\n", command ? command->name : "",
            command ? " " : "");
    return KS_EXIT_USAGE;
}

static const struct flag *find_flag(const struct command *command, const char *name)
{
    for (const struct flag *flag = command->flags; flag && flag->name; flag++)
        if (strcmp(flag->name, name) == 0)
            return flag;
    return NULL;
}

/* Takes one flag, as `--name`, `--name=value` or `--name value`. Returns how many words that was,
 * or 0 after a message. */
static int take_flag(struct arguments *arguments, char **words)
{
    struct ks_arena *arena = &arguments->arena;
    const struct command *command = arguments->command;
    const char *name = ks_strndup(arena, words[0], strcspn(words[0], "="));
    const char *attached = words[0][strlen(name)] ? words[0] + strlen(name) + 1 : NULL;
    const struct flag *flag = find_flag(command, name);

    if (!flag && command->runs) {
        int count = !attached && words[1] && ks_flag_takes_value(name) ? 2 : 1;
        for (int i = 0; i < count; i++)
            ks_push(arena, &arguments->run_flags, words[i]);
        return count;
    }
    if (!flag) {
        usage_error(command, "%s has no flag %s", command->name, name);
        return 0;
    }
    if (flag->value ? !attached && !words[1] : attached != NULL) {
        usage_error(command, "%s takes %s", name, flag->value ? flag->value : "no value");
        return 0;
    }
    const char *value = !flag->value ? "" : attached ? attached : words[1];
    ks_push(arena, &arguments->flags, {.name = flag->name, .value = value});
    return flag->value && !attached ? 2 : 1;
}

bool arguments_parse(struct arguments *arguments, int argc, char **argv)
{
    const struct command *command = arguments->command;
    bool only_paths = false;
    for (int i = 0, taken; i < argc; i += taken) {
        taken = 1;
        if (only_paths || argv[i][0] != '-')
            ks_push(&arguments->arena, &arguments->paths, argv[i]);
        else if (strcmp(argv[i], "--") == 0)
            only_paths = true;
        else
            taken = take_flag(arguments, &argv[i]);
        if (!taken)
            return false;
    }
    size_t wanted = *command->operands ? 1 : 0;
    if (arguments->paths.count == wanted || (arguments->paths.count && command->many_paths))
        return true;
    usage_error(command, "%s takes %s%s", command->name,
                !wanted               ? "no operand"
                : command->many_paths ? ""
                                      : "one ",
                command->operands);
    return false;
}

const char *arguments_get(const struct arguments *arguments, const char *flag)
{
    const char *value = NULL;
    ks_each(given, &arguments->flags)
        if (strcmp(given->name, flag) == 0)
            value = given->value;
    return value;
}

int arguments_choice(struct arguments *arguments, const char *flag, const char *const *choices)
{
    const char *value = arguments_get(arguments, flag);
    struct ks_strings all = {0};
    for (int i = 0; choices[i]; i++) {
        if (!value || strcasecmp(value, choices[i]) == 0)
            return i;
        ks_push(&arguments->arena, &all, choices[i]);
    }
    usage_error(arguments->command, "%s takes %s, not \"%s\"", flag,
                ks_join(&arguments->arena, &all, "|"), value);
    return -1;
}
