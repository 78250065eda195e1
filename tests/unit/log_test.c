/* The log, as a pipe and a terminal receive it. */
#include <fcntl.h>
#include <jansson.h>
#include <pthread.h>
#include <unistd.h>

#include "runtime/base/log.h"
#include "tests/unit/unit.h"

enum {
    STAMP = sizeof "2020-03-27T23:53:37.910Z",
    THREADS = 4,
    LINES = 100,
};

static char written[65536];

/* Runs `body` with standard error going to `to`, and reads what arrives at `from`. */
static void capture(int from, int to, void (*body)(void))
{
    int saved = dup(STDERR_FILENO);
    dup2(to, STDERR_FILENO);
    close(to);
    body();
    dup2(saved, STDERR_FILENO);
    close(saved);

    size_t size = 0;
    for (ssize_t got; (got = read(from, written + size, sizeof written - 1 - size)) > 0;)
        size += (size_t)got;
    written[size] = '\0';
    close(from);
}

static void capture_pipe(void (*body)(void))
{
    int ends[2];
    if (CHECK_INT(pipe(ends), 0))
        capture(ends[0], ends[1], body);
}

static void log_awkward_text(void)
{
    ks_log(KS_DEBUG, "hidden");
    ks_progress("not on a pipe");
    ks_log(KS_WARN, "%s", "a\n\033[2J\xff\"\\é");
}

TEST(a_message_stays_one_line)
{
    ks_log_configure(KS_INFO, false, true);
    capture_pipe(log_awkward_text);
    CHECK_STR(written + STAMP, "warn: a\\n\\u001b[2J\\xff\"\\é\n");
}

TEST(a_json_line_is_json)
{
    ks_log_configure(KS_INFO, true, true);
    capture_pipe(log_awkward_text);
    json_t *line = json_loads(written, 0, NULL);
    CHECK_STR(json_string_value(json_object_get(line, "level")), "warn");
    CHECK_STR(json_string_value(json_object_get(line, "message")), "a\n\033[2J\ufffd\"\\é");
    json_decref(line);
}

static void *log_lines(void *unused)
{
    for (int i = 0; i < LINES; i++)
        ks_log(KS_INFO, "%s %s", "whole", "line");
    return unused;
}

static void log_from_threads(void)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, log_lines, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

TEST(threads_do_not_mix_their_lines)
{
    ks_log_configure(KS_INFO, false, true);
    capture_pipe(log_from_threads);
    int count = 0;
    for (char *line = strtok(written, "\n"); line; line = strtok(NULL, "\n"))
        count += CHECK_STR(line + STAMP, "info: whole line");
    CHECK_INT(count, THREADS * LINES);
}

static void log_under_progress(void)
{
    ks_progress("%d rows", 5);
    ks_log_lines(KS_INFO, "news");
    ks_progress_end();
}

TEST(a_line_goes_above_the_progress)
{
    ks_log_configure(KS_INFO, false, true);
    int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    if (!CHECK(terminal >= 0 && unlockpt(terminal) == 0))
        return;
    capture(terminal, open(ptsname(terminal), O_WRONLY | O_NOCTTY), log_under_progress);
    CHECK_STR(written, "\033[?7l5 rows\033[?7h\r\033[Knews\r\n\033[?7l5 rows\033[?7h\r\033[K");
}
