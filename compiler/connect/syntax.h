/* The ways to write connectors' configs. Each reader returns false after a diagnostic. */
#pragma once

#include "compiler/connect/config.h"

bool syntax_read_properties(struct config_file *file);

bool syntax_is_ksql(struct config_file *file);
bool syntax_read_ksql(struct config_file *file);

bool syntax_is_script(const struct config_file *file);
bool syntax_read_script(struct config_file *file);

/* syntax_tree.c */
bool syntax_read_json(struct config_file *file);
bool syntax_is_yaml(const struct config_file *file);
bool syntax_read_yaml(struct config_file *file);

/* Does the file's name end so, in any letter case? */
bool syntax_has_ending(const struct config_file *file, const char *ending);

/* A text of its own for a part of the file that starts at `at`, with its lines numbered as there.
 * An excerpt then shows nothing of what is around it. NULL after a diagnostic. */
struct config_file *syntax_part(struct config_file *file, const char *at, const char *text);

/* Starts the next config of the file, at `at`. NULL after a diagnostic. */
struct config_table *syntax_begin(struct config_file *file, const char *at);

/* Adds an option, trimmed as Connect trims it. It replaces an earlier one of that name. */
bool syntax_add(struct config_table *table, struct entry entry);

/* Keeps that text out of excerpts, once nothing more is read from it. */
void syntax_blot(struct config_file *file, size_t start, size_t end);

/* Reports a mistake at one byte, and returns false. */
bool syntax_error(struct config_file *file, const char *at, const char *message, const char *help);

struct span syntax_span(const struct config_file *file, const char *start, const char *end);
size_t syntax_line(const struct config_file *file, const char *at);
