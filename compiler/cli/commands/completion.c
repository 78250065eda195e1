/* kspec completion: the scripts with which bash and zsh complete a command line. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "compiler/cli/command.h"
#include "runtime/base/buffer.h"

/* What can be typed for a flag's value or an operand is told by how the help calls it. */
static bool is_path(const char *value)
{
    return strstr(value, "FILE") || strstr(value, "SPEC");
}

/* The words of `tcc|cc`, with spaces between them. NULL for a placeholder, which is in capitals. */
static const char *words_of(struct ks_arena *arena, const char *value)
{
    char *words = ks_strdup(arena, value);
    for (char *bar; (bar = strchr(words, '|'));)
        *bar = ' ';
    return islower((unsigned char)*value) ? words : NULL;
}

/* Arguments for the script's own function. */
static const char *bash_offer(struct ks_arena *arena, const char *value)
{
    const char *words = words_of(arena, value);
    return ks_format(arena, "_kspec_offer %s",
                     is_path(value) ? "-f"
                     : words        ? ks_format(arena, "-W '%s'", words)
                                    : "-W ''");
}

static void put_bash_command(struct ks_buffer *out, struct ks_arena *arena,
                             const struct command *command)
{
    struct ks_flags flags = command_flags(arena, command);
    struct ks_strings names = {0};
    ks_each(flag, &flags) {
        ks_push(arena, &names, flag->name);
        if (flag->value)
            ks_printf(out, "    '%s %s '*) %s ;;\n", command->name, flag->name,
                      bash_offer(arena, flag->value));
    }
    if (!command->runs)
        ks_push(arena, &names, "--help");
    ks_printf(out, "    '%s '*' -'*) _kspec_offer -W '%s' ;;\n", command->name,
              ks_join(arena, &names, " "));
    ks_printf(out, "    '%s '*) %s ;;\n", command->name, bash_offer(arena, command->operands));
}

static void put_bash(struct ks_buffer *out, struct ks_arena *arena)
{
    ks_puts(out, "# shellcheck shell=bash\n"
                 "_kspec_offer() {\n"
                 "    mapfile -t COMPREPLY < <(compgen \"$@\" -- \"${COMP_WORDS[COMP_CWORD]}\")\n"
                 "}\n\n"
                 "_kspec() {\n"
                 "    if [[ $COMP_CWORD == 1 ]]; then\n"
                 "        _kspec_offer -W '");
    for (const struct command *const *command = commands; *command; command++)
        ks_printf(out, "%s ", (*command)->name);
    ks_puts(out, "--help --version'\n"
                 "        return\n"
                 "    fi\n"
                 "    case \"${COMP_WORDS[1]} ${COMP_WORDS[COMP_CWORD - 1]} "
                 "${COMP_WORDS[COMP_CWORD]}\" in\n");
    for (const struct command *const *command = commands; *command; command++)
        put_bash_command(out, arena, *command);
    ks_puts(out, "    esac\n}\n\ncomplete -o filenames -F _kspec kspec\n");
}

/* For use inside single quotes, in a description for _arguments. */
static const char *zsh_text(struct ks_arena *arena, const char *text)
{
    struct ks_buffer out = {0};
    for (; *text; text++) {
        if (*text == '\'')
            ks_puts(&out, "'\\''");
        else
            ks_printf(&out, "%s%c", strchr("[]:\\", *text) ? "\\" : "", *text);
    }
    return ks_buffer_finish(&out, arena);
}

static const char *zsh_offer(struct ks_arena *arena, const char *value)
{
    const char *words = words_of(arena, value);
    return ks_format(arena, ":%s:%s", zsh_text(arena, value),
                     is_path(value) ? "_files"
                     : words        ? ks_format(arena, "(%s)", words)
                                    : " ");
}

static void put_zsh_command(struct ks_buffer *out, struct ks_arena *arena,
                            const struct command *command)
{
    struct ks_flags flags = command_flags(arena, command);
    if (!flags.count && !*command->operands)
        return;
    ks_printf(out, "%s)\n    _arguments", command->name);
    ks_each(flag, &flags)
        ks_printf(out, " \\\n        '*%s[%s]%s'", flag->name, zsh_text(arena, flag->help),
                  flag->value ? zsh_offer(arena, flag->value) : "");
    if (*command->operands)
        ks_printf(out, " \\\n        '%s%s'", command->many_paths ? "*" : "",
                  zsh_offer(arena, command->operands));
    ks_puts(out, "\n    ;;\n");
}

static void put_zsh(struct ks_buffer *out, struct ks_arena *arena)
{
    ks_puts(out, "#compdef kspec\nlocal -a subcommands=(\n");
    for (const struct command *const *command = commands; *command; command++)
        ks_printf(out, "    '%s:%s'\n", (*command)->name, zsh_text(arena, (*command)->summary));
    ks_puts(out, ")\n"
                 "if ((CURRENT == 2)); then\n"
                 "    _describe command subcommands\n"
                 "    return\n"
                 "fi\n"
                 "shift words\n"
                 "((CURRENT--))\n"
                 "case $words[1] in\n");
    for (const struct command *const *command = commands; *command; command++)
        put_zsh_command(out, arena, *command);
    ks_puts(out, "esac\n");
}

static enum ks_exit completion(struct arguments *arguments)
{
    const char *shell = arguments->paths.items[0];
    bool is_bash = strcmp(shell, "bash") == 0;
    if (!is_bash && strcmp(shell, "zsh") != 0)
        return usage_error(arguments->command, "completion takes bash or zsh, not \"%s\"", shell);
    struct ks_buffer out = {0};
    (is_bash ? put_bash : put_zsh)(&out, &arguments->arena);
    fputs(ks_buffer_finish(&out, &arguments->arena), stdout);
    return KS_EXIT_OK;
}

const struct command completion_command = {
    .name = "completion",
    .operands = "bash|zsh",
    .summary = "Print the script with which a shell completes kspec's commands",
    .run = completion,
};
