#include "runtime/base/log.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <time.h>
#include <unistd.h>

#include "runtime/base/arena.h"
#include "runtime/base/buffer.h"
#include "runtime/base/clock.h"
#include "runtime/base/printable.h"

#define ERASE_LINE "\r\033[K"
#define WRAP_OFF "\033[?7l"
#define WRAP_ON "\033[?7h"

static const char *const level_names[] = {"debug", "info", "warn", "error"};

static struct {
    _Atomic enum ks_level level;
    _Atomic bool json, wants_progress;
    pthread_mutex_t lock;
    struct ks_buffer progress; /* as it is on the screen; empty when it is not */
} logger = {.level = KS_INFO, .wants_progress = true, .lock = PTHREAD_MUTEX_INITIALIZER};

void ks_log_configure(enum ks_level level, bool json, bool progress)
{
    logger.level = level;
    logger.json = json;
    logger.wants_progress = progress;
}

bool ks_log_level_parse(const char *name, enum ks_level *level)
{
    if (strcasecmp(name, "warning") == 0)
        name = level_names[KS_WARN];
    for (size_t i = 0; i < KS_COUNT(level_names); i++) {
        if (strcasecmp(name, level_names[i]) == 0) {
            *level = (enum ks_level)i;
            return true;
        }
    }
    return false;
}

/* Writes `lines` above the progress line, which `progress` replaces unless it is NULL. */
static void show(const char *lines, const char *progress)
{
    struct ks_buffer out = {0};
    pthread_mutex_lock(&logger.lock);
    if (ks_buffer_size(&logger.progress))
        ks_puts(&out, ERASE_LINE);
    ks_puts(&out, lines);
    if (progress) {
        ks_buffer_free(&logger.progress);
        ks_put_printable(&logger.progress, progress, strlen(progress));
    }
    /* A line that wrapped could not be erased. */
    if (ks_buffer_size(&logger.progress))
        ks_printf(&out, WRAP_OFF "%s" WRAP_ON, ks_buffer_text(&logger.progress));
    fputs(ks_buffer_text(&out), stderr);
    pthread_mutex_unlock(&logger.lock);
    ks_buffer_free(&out);
}

static void put_now(struct ks_buffer *out)
{
    int64_t millis = ks_wall_millis();
    time_t now = millis / 1000;
    struct tm utc;
    char seconds[32];
    strftime(seconds, sizeof seconds, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now, &utc));
    ks_printf(out, "%s.%03dZ", seconds, (int)(millis % 1000));
}

static void log_message(enum ks_level level, const char *message)
{
    struct ks_buffer line = {0};
    if (logger.json) {
        ks_puts(&line, "{\"time\":\"");
        put_now(&line);
        ks_printf(&line, "\",\"level\":\"%s\",\"message\":", level_names[level]);
        ks_put_printable_json(&line, message);
        ks_putc(&line, '}');
    } else {
        put_now(&line);
        ks_printf(&line, " %s: ", level_names[level]);
        ks_put_printable(&line, message, strlen(message));
    }
    ks_putc(&line, '\n');
    show(ks_buffer_text(&line), NULL);
    ks_buffer_free(&line);
}

void ks_log(enum ks_level level, const char *format, ...)
{
    if (level < logger.level)
        return;
    struct ks_buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    ks_vprintf(&message, format, arguments);
    va_end(arguments);
    log_message(level, ks_buffer_text(&message));
    ks_buffer_free(&message);
}

void ks_log_lines(enum ks_level level, const char *text)
{
    if (level < logger.level)
        return;
    if (logger.json) {
        log_message(level, text);
        return;
    }
    struct ks_buffer lines = {0};
    while (*text) {
        size_t size = strcspn(text, "\n");
        ks_put_printable(&lines, text, size);
        ks_putc(&lines, '\n');
        text += size + (text[size] == '\n');
    }
    show(ks_buffer_text(&lines), NULL);
    ks_buffer_free(&lines);
}

void ks_progress(const char *format, ...)
{
    if (!logger.wants_progress || logger.json || logger.level > KS_INFO || !isatty(STDERR_FILENO))
        return;
    struct ks_buffer line = {0};
    va_list arguments;
    va_start(arguments, format);
    ks_vprintf(&line, format, arguments);
    va_end(arguments);
    show("", ks_buffer_text(&line));
    ks_buffer_free(&line);
}

void ks_progress_end(void)
{
    show("", "");
}
