/* Reading a .proto file token by token. After a mistake, every token is the end of the file, so
 * the parser's loops stop by themselves and nothing needs to check for failure. */
#pragma once

#include "compiler/formats/protobuf/protobuf.h"
#include "runtime/formats/proto_lexer.h"

struct tokens {
    struct proto_pool *pool;
    const struct ks_schema *file;
    struct ks_proto_token next;
};

struct tokens tokens_open(struct proto_pool *pool, const struct ks_schema *file);
struct proto_origin tokens_origin(const struct tokens *t);
void tokens_advance(struct tokens *t);
bool tokens_ended(const struct tokens *t);

/* Reports that the next token is not what was `wanted`. */
void tokens_unexpected(struct tokens *t, const char *wanted);

/* Is the next token this word or symbol? tokens_take also passes it. */
bool tokens_at(const struct tokens *t, const char *text);
bool tokens_take(struct tokens *t, const char *text);
void tokens_expect(struct tokens *t, const char *text);

/* Is there more before the bracket `close`? If not, passes the bracket. */
bool tokens_within(struct tokens *t, const char *close);

/* Passes a statement, with all that its braces hold. */
void tokens_skip_statement(struct tokens *t);

const char *tokens_word(struct tokens *t);
const char *tokens_dotted_name(struct tokens *t);
int64_t tokens_integer(struct tokens *t, int64_t least, int64_t most);

/* Adjacent strings as one, without escapes; or a name; or a number, in decimal. */
struct node *tokens_constant(struct tokens *t);
