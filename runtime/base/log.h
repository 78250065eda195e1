/* The program's log: whole lines on standard error, from any thread. */
#pragma once

#include <stdbool.h>

enum ks_level {
    KS_DEBUG,
    KS_INFO,
    KS_WARN,
    KS_ERROR,
};

/* Until this is called the log is text, from KS_INFO up, with progress. */
void ks_log_configure(enum ks_level level, bool json, bool progress);

/* Reads "debug", "info", "warn" or "error", in any letter case. */
bool ks_log_level_parse(const char *name, enum ks_level *level);

/* Writes `<ISO time> <level>: message`, or {"time", "level", "message"}. Control characters and
 * invalid UTF-8 are escaped, so a record's text cannot forge a line or drive the terminal. */
void ks_log(enum ks_level level, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Logs text that has lines of its own, such as diagnostics: as they are, or as one JSON message. */
void ks_log_lines(enum ks_level level, const char *text);

/* Replaces the line that stays below the log. It shows only in a text log on a terminal, at KS_INFO
 * or below. */
void ks_progress(const char *format, ...) __attribute__((format(printf, 1, 2)));
void ks_progress_end(void);
