/* Runs the C compiler without a shell, and turns what it prints into an error. */
#include "compiler/backend/cc.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "compiler/backend/embedded.h"

#define BLANKS " \t\n"

/* libtcc neither fuses floating-point operations nor assumes strict aliasing, and results must not
 * depend on the compiler or the processor. */
static const char COMPILER_FLAGS[] =
    "-std=gnu11 -O2 -pipe -ffp-contract=off -fno-strict-aliasing -fsigned-char "
    "-Werror=int-conversion -Werror=implicit-function-declaration "
    "-Werror=incompatible-pointer-types";

static const char *variable_or(const char *name, const char *fallback)
{
    const char *value = getenv(name);

    return value && value[strspn(value, BLANKS)] ? value : fallback;
}

bool cc_open(struct cc *cc, const char *code, struct ks_error *error)
{
    return cc_open_for(cc, NULL, code, error);
}

bool cc_open_for(struct cc *cc, const struct architecture *foreign, const char *code,
                 struct ks_error *error)
{
    const char *parent = variable_or("TMPDIR", "/tmp");

    *cc = (struct cc){.foreign = foreign, .error = error};
    cc->folder = mkdtemp(ks_format(&cc->arena, "%s/kspec-XXXXXX", parent));
    if (!cc->folder) {
        ks_fail(error, KS_FAULT, "cannot make a folder in %s: %s; set TMPDIR to a writable one",
                parent, strerror(errno));
        return false;
    }
    cc_add_flags(cc, foreign ? variable_or("CROSS_CC", foreign->cross_compiler)
                             : variable_or("CC", "cc"));
    cc_add_flags(cc, COMPILER_FLAGS);
    cc_add_argument(cc, ks_format(&cc->arena, "-ffile-prefix-map=%s/=", cc->folder));
    return cc_add_header(cc, "kspec.h", embedded_kspec_h) && cc_add_source(cc, "program.c", code);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void cc_close(struct cc *cc)
{
    if (cc->folder)
        nftw(cc->folder, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
    ks_arena_free(&cc->arena);
}

const char *cc_path(struct cc *cc, const char *name)
{
    return ks_format(&cc->arena, "%s/%s", cc->folder, name);
}

bool cc_add_header(struct cc *cc, const char *name, const char *text)
{
    const char *path = cc_path(cc, name);
    FILE *file = fopen(path, "we");

    if (file) {
        bool written = fputs(text, file) != EOF;
        if (fclose(file) == 0 && written)
            return true;
    }
    ks_fail(cc->error, KS_FAULT, "cannot write %s: %s", path, strerror(errno));
    return false;
}

bool cc_add_source(struct cc *cc, const char *name, const char *text)
{
    cc_add_argument(cc, cc_path(cc, name));
    return cc_add_header(cc, name, text);
}

void cc_add_argument(struct cc *cc, const char *argument)
{
    ks_push(&cc->arena, &cc->command, argument);
}

void cc_add_flags(struct cc *cc, const char *words)
{
    char *rest = ks_strdup(&cc->arena, words);

    for (const char *word; (word = strtok_r(rest, BLANKS, &rest));)
        cc_add_argument(cc, word);
}

/* Returns 0, or the errno that kept the command from running. */
static int execute(const char **command, const char *log, int *status)
{
    posix_spawn_file_actions_t files;
    pid_t child;

    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log, O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    int failure = posix_spawnp(&child, command[0], &files, NULL, (char **)command, environ);
    posix_spawn_file_actions_destroy(&files);
    if (failure)
        return failure;
    return TEMP_FAILURE_RETRY(waitpid(child, status, 0)) < 0 ? errno : 0;
}

/* Every static link warns about glibc's lookups, which templates/static_libc.c takes care of. */
static bool is_noise(const char *line)
{
    return strstr(line, "in statically linked applications") || strstr(line, "): in function `");
}

static void append_log(struct ks_error *error, const char *log)
{
    FILE *file = fopen(log, "re");
    char line[sizeof error->text];

    if (!file)
        return;
    while (fgets(line, sizeof line, file))
        if (!is_noise(line))
            ks_fail(error, KS_FAULT, "%s\n%.*s", error->text, (int)strcspn(line, "\n"), line);
    fclose(file);
}

bool cc_run(struct cc *cc, const char *output)
{
    const char *compiler = cc->command.items[0];
    const char *log = cc_path(cc, "log");
    int status = 0;

    cc_add_argument(cc, "-o");
    cc_add_argument(cc, output);
    cc_add_argument(cc, NULL);
    int failure = execute(cc->command.items, log, &status);
    if (failure && cc->foreign) {
        ks_fail(cc->error, KS_FAULT,
                "cannot run the C compiler `%s`: %s; install one for %s (`apt-get install "
                "crossbuild-essential-%s`) or name it in CROSS_CC",
                compiler, strerror(failure), cc->foreign->name, cc->foreign->name);
    } else if (failure) {
        ks_fail(cc->error, KS_FAULT,
                "cannot run the C compiler `%s`: %s; install one (`apt-get install gcc`) or name "
                "it in CC. Plain `kspec run` needs none",
                compiler, strerror(failure));
    } else if (status) {
        ks_fail(cc->error, KS_FAULT, "the C compiler `%s` %s:", compiler,
                WIFSIGNALED(status) ? "was killed" : "failed");
        append_log(cc->error, log);
    }
    return !failure && !status;
}
