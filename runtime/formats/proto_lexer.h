/* The tokens of a .proto file, for its parser and for its fingerprint. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum ks_proto_token_kind {
    KS_PROTO_END,
    KS_PROTO_WORD,
    KS_PROTO_NUMBER,
    KS_PROTO_STRING,   /* with its quotes and escapes */
    KS_PROTO_SYMBOL,   /* any other single byte */
    KS_PROTO_UNCLOSED, /* a string or comment, and the rest of the text */
};

struct ks_proto_token {
    enum ks_proto_token_kind kind;
    const char *text;
    size_t size;
};

/* The first token at or after `at`, past white space and comments. */
struct ks_proto_token ks_proto_token(const char *at);

bool ks_proto_is(struct ks_proto_token token, const char *text);

/* Do the file's messages show that these indexes lead nowhere? One without any shows nothing: it
 * may stand for the file that it imports. */
bool ks_proto_lacks_message(const char *text, const int64_t *indexes, int64_t count);
