/* The option `unquote`: at each of its paths, a string that holds JSON is replaced by that JSON. It
 * rewrites the record's text before any reader sees it, so "12" is then a number to all of them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "runtime/abi/record.h"
#include "runtime/base/arena.h"

/* Zeroed, it is ready for its paths. They are spelled as messages spell them: lines[].count. */
struct ks_unquoter {
    struct ks_strings paths;
    struct ks_buffer text;
};

/* The result lasts until the next call. What is not JSON is left for the reader to refuse. */
struct ks_value ks_unquote(struct ks_unquoter *unquoter, struct ks_value json);

void ks_unquoter_free(struct ks_unquoter *unquoter);

/* The first byte of the JSON that a string token holds; 0 if it holds none. */
ks_u8 ks_quoted_json_start(const ks_u8 *token, size_t size);

/* The end of a message that names the line to add for this path; in the record's scratch memory. */
const char *ks_unquote_advice(struct ks_record *rec, const char *path);
