/* The kspec tool: finds the command, and prints help. */
#include <stdio.h>
#include <string.h>

#include "compiler/backend/embedded.h"
#include "compiler/backend/specialise.h"
#include "compiler/cli/command.h"
#include "compiler/targets/targets.h"
#include "compiler/targets/tool.h"
#include "runtime/base/libraries.h"
#include "runtime/run/options.h"

static void print_overview(FILE *out)
{
    fputs("kspec compiles a YAML spec into a Kafka sink.\n\nUsage: kspec COMMAND SPEC [FLAGS]\n\n",
          out);
    for (const struct command *const *command = commands; *command; command++)
        fprintf(out, "  %-12s%s\n", (*command)->name, (*command)->summary);
    fputs("\n`kspec COMMAND --help` lists its flags; `kspec --version` prints the version.\n\n"
          "Exit codes:\n",
          out);
    for (int code = 0; exit_code_meanings[code]; code++)
        fprintf(out, "  %d  %s\n", code, exit_code_meanings[code]);
}

static void print_help(const struct command *command)
{
    struct ks_arena arena = {0};
    struct ks_flags flags = command_flags(&arena, command);
    printf("Usage: kspec %s%s%s%s\n\n%s.\n%s", command->name, *command->operands ? " " : "",
           command->operands, flags.count ? " [FLAGS]" : "", command->summary,
           flags.count ? "\n" : "");
    fputs(ks_flags_help(&arena, &flags), stdout);
    ks_arena_free(&arena);
}

static void print_version(void)
{
    puts("kspec " KS_VERSION);
    ks_print_common_libraries();
    for (const struct target *const *target = all_targets; *target; target++) {
        const struct ks_sink_kind *sink = tool_of(*target)->sink;
        if (sink->print_libraries)
            sink->print_libraries();
    }
    specialise_print_libraries();

    /* These read the container files of --input. */
    ks_print_library("libavro", embedded_libavro_version);
    ks_print_library("snappy", embedded_libsnappy_version);
    ks_print_library("liblzma", embedded_liblzma_version);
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

    /* Nobody may take half of the DDL, or of a report, for all of it. */
    if (code == KS_EXIT_OK && (fflush(stdout) != 0 || ferror(stdout))) {
        fputs("kspec: cannot write to standard output\n", stderr);
        return KS_EXIT_FAULT;
    }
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
        print_version();
        return KS_EXIT_OK;
    }
    for (size_t i = 0; commands[i]; i++)
        if (strcmp(argv[1], commands[i]->name) == 0)
            return (int)dispatch(commands[i], argc - 2, argv + 2);
    return (int)usage_error(NULL, "there is no command \"%s\"", argv[1]);
}
