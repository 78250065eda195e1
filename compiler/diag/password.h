/* Spots passwords in text, so that excerpts can hide them and `build` can refuse them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Does the name end as those of secrets do: sasl.password, token, ssl.key.pem? */
bool password_is_named(const char *name, size_t size);

/* Finds the next password at or after *end in one line: scheme://user:PASSWORD@host,
 * password=PASSWORD or password: PASSWORD. */
bool password_find(const char *line, size_t *start, size_t *end);
