/* Any bytes as a JSON string, and refusals that quote a value. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "runtime/abi/record.h"
#include "runtime/base/arena.h"

/* Appends it with its quotes. A byte that is not UTF-8 becomes U+FFFD, and the result false. */
bool ks_json_quote(struct ks_buffer *out, const void *bytes, size_t size);

/* The same of a C string, as a new one. */
const char *ks_json_quoted(struct ks_arena *arena, const char *text);

/* Appends the bytes as a string of base64. */
void ks_json_quote_base64(struct ks_buffer *out, const void *bytes, size_t size);

/* Appends text that is JSON already, without its line breaks. */
void ks_json_put_line(struct ks_buffer *out, const void *json, size_t size);

/* Refuses the record with the start of the text, quoted, then `why`: "abc" is not a number. */
int ks_refuse_text(struct ks_record *rec, const void *text, size_t size, const char *why)
    __attribute__((cold));

/* The same with a number: 1.5 is not a whole number. */
int ks_refuse_float(struct ks_record *rec, double number, const char *why) __attribute__((cold));
