/* The kspec tool: finds the command, and prints help. */
#include <stdio.h>
#include <string.h>

#include "compiler/cli/command.h"
#include "runtime/loop/options.h"

static const struct command *const commands[] = {
    &build_command, &run_command,    &check_command,   &plan_command,   &lock_command,
    &test_command,  &import_command, &offsets_command, &replay_command,
};

static void print_overview(FILE *out)
{
    fputs("kspec compiles a YAML spec into a Kafka sink.\n\nUsage: kspec COMMAND SPEC [FLAGS]\n\n",
          out);
    for (size_t i = 0; i < KS_COUNT(commands); i++)
        fprintf(out, "  %-10s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\n`kspec COMMAND --help` lists its flags; `kspec --version` prints the version.\n"
          "Exit codes: 0 fine; 1 the spec, a record or a table is at fault; 2 wrong usage;\n"
          "3 a service could not be reached or refused the login.\n",
          out);
}

static void print_help(const struct command *command)
{
    printf("Usage: kspec %s %s [FLAGS]\n\n%s.\n\n", command->name, command->operands,
           command->summary);
    for (const struct flag *flag = command->flags; flag && flag->name; flag++)
        printf("  %s %-*s %s\n", flag->name, 22 - (int)strlen(flag->name),
               flag->value ? flag->value : "", flag->help);
    if (command->runs) {
        struct ks_arena arena = {0};
        fputs(ks_flags_help(&arena, command->runs_as), stdout);
        ks_arena_free(&arena);
    }
}

static bool is_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static enum ks_exit dispatch(const struct command *command, int argc, char **argv)
{
    for (int i = 0; i < argc; i++) {
        if (is_help(argv[i])) {
            print_help(command);
            return KS_EXIT_OK;
        }
    }
    struct arguments arguments = {.command = command};
    enum ks_exit code =
        arguments_parse(&arguments, argc, argv) ? command->run(&arguments) : KS_EXIT_USAGE;
    ks_arena_free(&arguments.arena);
    return code;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return KS_EXIT_USAGE;
    }
    if (is_help(argv[1]) || strcmp(argv[1], "help") == 0) {
        print_overview(stdout);
        return KS_EXIT_OK;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("kspec " KS_VERSION);
        return KS_EXIT_OK;
    }
    for (size_t i = 0; i < KS_COUNT(commands); i++)
        if (strcmp(argv[1], commands[i]->name) == 0)
            return (int)dispatch(commands[i], argc - 2, argv + 2);
    return (int)usage_error(NULL, "there is no command \"%s\"", argv[1]);
}
