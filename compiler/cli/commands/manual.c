/* kspec manual: the page for man(1), in roff. */
#include <stdio.h>

#include "compiler/cli/command.h"
#include "runtime/base/buffer.h"

static const char INTRODUCTION[] =
    ".TH KSPEC 1 \"\" \"kspec " KS_VERSION "\"\n"
    ".SH NAME\n"
    "kspec \\- compile a YAML spec into a Kafka sink\n"
    ".SH SYNOPSIS\n"
    ".B kspec\n"
    ".I command\n"
    "[\\fIoperand\\fR...] [\\fIflag\\fR...]\n"
    ".SH DESCRIPTION\n"
    "A spec names Kafka topics, transforms and a sink.\n"
    "kspec checks it against every version of the topics' schemas, and compiles it to a program.\n"
    "A built binary takes the flags of \\fBrun\\fR, but for \\fB\\-\\-input\\fR and\n"
    "\\fB\\-\\-compiler\\fR, and has the commands \\fBoffsets\\fR and \\fBreplay\\fR.\n"
    ".SH COMMANDS\n";

static const char CONCLUSION[] =
    ".SH ENVIRONMENT\n"
    "A spec reads the variables that it names, as in ${DATABASE_URL}.\n"
    ".TP\n.B CC\nThe C compiler for \\fBbuild\\fR; by default cc.\n"
    ".TP\n.B TMPDIR\nWhere that compiler's files go.\n"
    ".TP\n.B NO_COLOR\nTurns off the colours of diagnostics.\n"
    ".SH SEE ALSO\n"
    "The manual and the examples, in\n"
    ".I share/doc/kspec\n"
    "under the prefix that kspec is installed in.\n";

/* A hyphen that can be typed has to be a minus sign, and no line may start as a request does. */
static const char *roff(struct ks_arena *arena, const char *text)
{
    struct ks_buffer out = {0};
    if (*text == '.' || *text == '\'')
        ks_puts(&out, "\\&");
    for (; *text; text++) {
        if (*text == '-' || *text == '\\')
            ks_putc(&out, '\\');
        ks_putc(&out, *text == '\\' ? 'e' : *text);
    }
    return ks_buffer_finish(&out, arena);
}

static void put_sentence(struct ks_buffer *out, struct ks_arena *arena, const char *text)
{
    ks_printf(out, "%s.\n", roff(arena, text));
}

static void put_command(struct ks_buffer *out, struct ks_arena *arena,
                        const struct command *command)
{
    ks_printf(out, ".SS \"kspec %s %s\"\n", command->name, roff(arena, command->operands));
    put_sentence(out, arena, command->summary);
    struct ks_flags flags = command_flags(arena, command);
    ks_each(flag, &flags) {
        ks_printf(out, ".TP\n\\fB%s\\fR \\fI%s\\fR\n", roff(arena, flag->name),
                  roff(arena, flag->value ? flag->value : ""));
        put_sentence(out, arena, flag->help);
    }
}

static enum ks_exit manual(struct arguments *arguments)
{
    struct ks_arena *arena = &arguments->arena;
    struct ks_buffer out = {0};
    ks_puts(&out, INTRODUCTION);
    for (const struct command *const *command = commands; *command; command++)
        put_command(&out, arena, *command);
    ks_puts(&out, ".SH EXIT STATUS\n");
    for (int code = 0; exit_code_meanings[code]; code++) {
        ks_printf(&out, ".TP\n.B %d\n", code);
        put_sentence(&out, arena, exit_code_meanings[code]);
    }
    ks_puts(&out, CONCLUSION);
    fputs(ks_buffer_finish(&out, arena), stdout);
    return KS_EXIT_OK;
}

const struct command manual_command = {
    .name = "manual",
    .operands = "",
    .summary = "Print the manual page, for `man -l -`",
    .run = manual,
};
