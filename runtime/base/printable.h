/* Showing text that nobody has checked, to a person. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "runtime/abi/record.h"
#include "runtime/base/arena.h"

/* The size of the UTF-8 character that `text` starts with, or 0 when it is not valid. */
size_t ks_character(const char *text, size_t size, uint32_t *code);

/* Appends the text with its control characters and invalid bytes spelled as \n or \xff. */
void ks_put_printable(struct ks_buffer *out, const char *text, size_t size);

/* The same of a C string, as a new one. */
const char *ks_printable(struct ks_arena *arena, const char *text);

/* Appends a JSON string, in which U+FFFD stands for each invalid byte. Not for record values, which
 * are refused rather than mended. */
void ks_put_printable_json(struct ks_buffer *out, const char *text);
