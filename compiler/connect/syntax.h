/* The ways to write a connector's config. Each reader returns false after a diagnostic. */
#pragma once

#include "compiler/connect/config.h"

bool syntax_read_properties(struct config_file *file);

bool syntax_is_ksql(struct config_file *file);
bool syntax_read_ksql(struct config_file *file);

/* Adds an option, trimmed as Connect trims it. It replaces an earlier one of that name. */
bool syntax_add(struct config_file *file, struct entry entry);

/* Reports a mistake at one byte, and returns false. */
bool syntax_error(struct config_file *file, const char *at, const char *message, const char *help);

struct span syntax_span(const struct config_file *file, const char *start, const char *end);
