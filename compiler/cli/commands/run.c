/* kspec run, and the commands that a built binary has too. Each compiles in memory first. */
#include <stdio.h>

#include "compiler/backend/handler.h"
#include "compiler/backend/specialise.h"
#include "compiler/cli/command.h"
#include "compiler/cli/input/input.h"
#include "compiler/generate/program.h"
#include "compiler/targets/tool.h"

enum compiler {
    COMPILER_TCC,
    COMPILER_CC
};

static struct ks_compiled *specialise_with_cc(const struct ks_host *host,
                                              const struct ks_request *request,
                                              struct ks_buffer *diagnostics)
{
    return specialise_with(backend_native, host, request, diagnostics);
}

static enum ks_exit enter_runtime(const struct ks_host *host, struct arguments *arguments)
{
    struct ks_strings argv = {0};
    ks_push(&arguments->arena, &argv, "kspec");
    if (arguments->command != &run_command)
        ks_push(&arguments->arena, &argv, arguments->command->name);
    ks_each(word, &arguments->run_flags)
        ks_push(&arguments->arena, &argv, *word);
    ks_push(&arguments->arena, &argv, NULL);
    return (enum ks_exit)ks_main(host, (int)argv.count - 1, (char **)argv.items);
}

static enum ks_exit execute(struct job *job, struct arguments *arguments, enum compiler compiler,
                            struct ks_input *input)
{
    bool planned = job->status == KS_OK && job_compile(job);
    job_report(job);
    if (!planned)
        return job_exit_code(job);

    struct loaded_handler handler = {0};
    struct module *module = NULL;
    if (!job->handler ||
        handler_load(job->handler, compiler == COMPILER_TCC, &handler, &job->error))
        module = (compiler == COMPILER_CC ? backend_native : backend_jit)(
            emit_program(&job->c, &job->plan), &job->error);

    enum ks_exit code = KS_EXIT_FAULT;
    job->status = module ? KS_OK : KS_FAULT;
    if (module) {
        handler.functions.shape =
            job->handler ? tool_of(job->plan.target)->handler->shape(&job->plan) : NULL;
        struct ks_program program = *module->program;
        program.settings = job->settings;
        struct ks_host host = {
            .program = &program,
            .sink = tool_of(job->plan.target)->sink,
            .specialise = compiler == COMPILER_CC ? specialise_with_cc : specialise_with_jit,
            .print_libraries = specialise_print_libraries,
            .input = input,
            .handler = &handler.functions,
        };
        code = enter_runtime(&host, arguments);
        module->unload(module);
    }
    job_report_failure(job);
    handler_unload(&handler);
    return code;
}

static enum ks_exit run(struct arguments *arguments)
{
    int compiler =
        arguments_choice(arguments, "--compiler", (const char *const[]){"tcc", "cc", NULL});
    if (compiler < 0)
        return KS_EXIT_USAGE;

    if (arguments->command == &run_command)
        ks_allow_early_stop();
    struct job job = {.path = arguments->paths.items[0],
                      .drops_misfits = arguments->command != &run_command,
                      .makes_rows = arguments->command != &letters_command &&
                                    arguments->command != &offsets_command};
    const char *file = arguments_get(arguments, "--input");
    struct ks_input *input = file ? input_open(&job, file) : NULL;
    enum ks_exit code = execute(&job, arguments, (enum compiler)compiler, input);
    if (input)
        input_close(input);
    job_free(&job);
    return code;
}

const struct command run_command = {
    .name = "run",
    .operands = "SPEC",
    .summary = "Check a spec, compile it in memory and run it",
    .flags =
        (const struct flag[]){
            {"--input", "FILE",
             "Read JSON Lines or an Avro container, not Kafka; - is standard input"},
            {"--compiler", "tcc|cc", "Compile with libtcc (default) or the system's compiler"},
            {0},
        },
    .runs = true,
    .run = run,
};

const struct command offsets_command = {
    .name = "offsets",
    .operands = "SPEC",
    .summary = "Show the pipeline's position and lag, or move it",
    .runs = true,
    .runs_as = KS_COMMAND_OFFSETS,
    .run = run,
};

const struct command letters_command = {
    .name = "letters",
    .operands = "SPEC",
    .summary = "Count and show the dead letters, or discard some",
    .runs = true,
    .runs_as = KS_COMMAND_LETTERS,
    .run = run,
};

const struct command replay_command = {
    .name = "replay",
    .operands = "SPEC",
    .summary = "Run the dead letters through the spec again",
    .runs = true,
    .runs_as = KS_COMMAND_REPLAY,
    .run = run,
};

const struct command verify_command = {
    .name = "verify",
    .operands = "SPEC",
    .summary = "Compare the tables with their topics, up to the stored offsets",
    .runs = true,
    .runs_as = KS_COMMAND_VERIFY,
    .run = run,
};
