/* Checks JSON text against RFC 8259, UTF-8 included. Nothing here recurses, allocates or reads
 * past `end`. A function that returns a pointer returns NULL after filling in the fault. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "runtime/abi/record.h"

struct ks_json_fault {
    const ks_u8 *at;
    const char *why; /* a constant, such as "expected ',' or ']'" */
};

enum ks_json_kind {
    KS_JSON_NULL,
    KS_JSON_BOOLEAN,
    KS_JSON_NUMBER,
    KS_JSON_STRING,
    KS_JSON_ARRAY,
    KS_JSON_OBJECT,
};

/* The kind of the well-formed value that starts with this byte. */
enum ks_json_kind ks_json_kind_of(ks_u8 first);

/* For messages: "a string". */
const char *ks_json_kind_name(enum ks_json_kind kind);

/* Moves *at past white space. Returns the byte there, or 0, which starts no token, at the end. */
static inline ks_u8 ks_json_next(const ks_u8 **at, const ks_u8 *end)
{
    static const bool is_space[' ' + 1] = {[' '] = 1, ['\t'] = 1, ['\n'] = 1, ['\r'] = 1};
    for (; __builtin_expect(*at < end, 1); ++*at)
        if (__builtin_expect(**at > ' ', 1) || !is_space[**at])
            return **at;
    return 0;
}

static inline const ks_u8 *ks_json_skip_space(const ks_u8 *at, const ks_u8 *end)
{
    ks_json_next(&at, end);
    return at;
}

/* Passes a byte order mark, if there is one, and white space. */
const ks_u8 *ks_json_skip_preamble(const ks_u8 *at, const ks_u8 *end);

/* The end of the value that comes next, which is `depth` levels down already. With its own levels
 * that may make KS_MAX_DEPTH. */
const ks_u8 *ks_json_skip_within(const ks_u8 *at, const ks_u8 *end, int depth,
                                 struct ks_json_fault *fault);

static inline const ks_u8 *ks_json_skip(const ks_u8 *at, const ks_u8 *end,
                                        struct ks_json_fault *fault)
{
    return ks_json_skip_within(at, end, 0, fault);
}

/* Is it one value, with nothing but white space around it? */
bool ks_json_validate(const ks_u8 *text, size_t size, struct ks_json_fault *fault);

/* Writes the text of a well-formed string, given without its quotes, and returns where it ends.
 * `size` bytes at `out` are enough. Half a surrogate pair is a fault; \u0000 gives a NUL. */
ks_u8 *ks_json_unescape(const ks_u8 *text, size_t size, ks_u8 *out, struct ks_json_fault *fault);

/* Does every escape in well-formed JSON stand for a character other than NUL? The grammar also
 * allows \u0000 and half a surrogate pair, which databases cannot store. */
bool ks_json_escapes_are_text(const ks_u8 *text, size_t size, struct ks_json_fault *fault);
