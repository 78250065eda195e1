#include "runtime/run/host.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "runtime/base/libraries.h"
#include "runtime/base/wait.h"
#include "runtime/program/offsets.h"
#include "runtime/program/pool.h"
#include "runtime/sink/sink.h"
#include "runtime/triage/command.h"
#include "runtime/verify/command.h"

static struct ks_run *signalled_run;
static atomic_bool is_signalled;

static void exit_at_once(int number)
{
    (void)number;
    _exit(KS_EXIT_OK);
}

static void handle_stop_signals(void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGINT, &action, NULL);
}

void ks_allow_early_stop(void)
{
    handle_stop_signals(exit_at_once);
}

static void on_signal(int number)
{
    (void)number;
    ks_run_stop(signalled_run);
    ks_waits_give_up();
    if (!atomic_exchange(&is_signalled, true)) {
        signal(SIGALRM, exit_at_once);
        alarm(KS_SECONDS_TO_STOP);
    }
}

/* A call that cannot be cancelled is left behind at the deadline, and the same signal a second time
 * ends the program at once. Either is as safe as any crash. */
static enum ks_status run_until_signal(struct ks_run *run, struct ks_error *error)
{
    ks_budget_tune_malloc(&run->budget);
    signalled_run = run;
    handle_stop_signals(on_signal);
    enum ks_status status = ks_pool_run(run, error);
    handle_stop_signals(SIG_DFL);
    signalled_run = NULL;
    if (status != KS_OUTAGE || !is_signalled)
        return status;
    ks_log(KS_WARN, "%s", error->text); /* perhaps of a call that was cancelled */
    return KS_OK;
}

static const struct {
    enum ks_status (*carry_out)(struct ks_run *run, struct ks_error *error);
    const char *usage;
    const char *purpose; /* the pipeline's name follows it */
} commands[] = {
    [KS_COMMAND_RUN] = {run_until_signal, "[offsets | letters | replay | verify]",
                        "Runs the pipeline"},
    [KS_COMMAND_OFFSETS] = {ks_offsets_command, "offsets",
                            "Shows or moves the offsets of the pipeline"},
    [KS_COMMAND_REPLAY] = {run_until_signal, "replay",
                           "Runs the dead letters again through the pipeline"},
    [KS_COMMAND_LETTERS] = {ks_letters_command, "letters",
                            "Lists or discards the dead letters of the pipeline"},
    [KS_COMMAND_VERIFY] = {ks_verify_command, "verify",
                           "Compares the tables and topics of the pipeline"},
};

static void print_help(struct ks_run *run, const char *program)
{
    enum ks_command command = run->options.command;
    struct ks_flags flags = {0};
    ks_flags_list(&run->arena, command, &flags);
    printf("usage: %s %s [FLAG...]\n\n%s \"%s\".\n\n%s", program, commands[command].usage,
           commands[command].purpose, run->host->program->name, ks_flags_help(&run->arena, &flags));
}

static bool parse_usage(struct ks_run *run, int argc, char **argv, struct ks_error *error)
{
    const struct ks_options *options = &run->options;
    if (!ks_options_parse(&run->options, argc, argv, &run->arena, error))
        return false;
    if (run->host->input && (options->command != KS_COMMAND_RUN || options->group ||
                             options->from != KS_NO_TIME || options->to != KS_NO_TIME)) {
        ks_fail(error, KS_FAULT, "--input has no offsets, so it takes no --group, --from or --to");
        return false;
    }
    return true;
}

static enum ks_exit carry_out(struct ks_run *run)
{
    const struct ks_options *options = &run->options;
    bool prints_to_terminal = options->dry_run && isatty(STDOUT_FILENO);
    ks_log_configure(options->log_level, options->log_json, !prints_to_terminal);
    signal(SIGPIPE, SIG_IGN);
    if (options->command == KS_COMMAND_RUN && !run->host->input)
        ks_allow_early_stop();

    struct ks_error error;
    enum ks_status status = ks_run_open(run, &error);
    if (status == KS_OK)
        status = commands[options->command].carry_out(run, &error);
    ks_run_close(run);
    ks_waits_carry_on(); /* `kspec test` has a run for each case */
    if (atomic_exchange(&is_signalled, false))
        alarm(0);
    if (status != KS_OK)
        ks_log(KS_ERROR, "%s", error.text);
    return ks_exit_for(status);
}

static void print_version(const struct ks_host *host)
{
    printf("%s (kspec %s)\n", host->program->name, KS_VERSION);
    ks_print_common_libraries();
    if (host->sink->print_libraries)
        host->sink->print_libraries();
    if (host->print_libraries)
        host->print_libraries();
}

int ks_main(const struct ks_host *host, int argc, char **argv)
{
    const struct ks_program *program = host->program;
    if (program->abi_version != KS_ABI_VERSION || program->size != (int)sizeof *program) {
        ks_log(KS_ERROR, "the code was generated for another version of the runtime; rebuild it");
        return KS_EXIT_FAULT;
    }

    struct ks_run run = {.host = host};
    struct ks_error error;
    enum ks_exit code = KS_EXIT_OK;
    if (!parse_usage(&run, argc, argv, &error)) {
        fprintf(stderr, "error: %s\nhelp: --help lists the flags\n", error.text);
        code = KS_EXIT_USAGE;
    } else if (run.options.help) {
        print_help(&run, argv[0]);
    } else if (run.options.version) {
        print_version(host);
    } else {
        code = carry_out(&run);
    }
    ks_arena_free(&run.arena);
    return code;
}
