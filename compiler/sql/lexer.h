/* Splits SQL into tokens, one at a time. Only the first mistake is reported: after it every token
 * is TOKEN_END, so a parser unwinds without tests of its own. */
#pragma once

#include "compiler/spec/node.h"

enum token_kind {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_QUOTED,   /* a name in backticks or double quotes */
    TOKEN_VARIABLE, /* $topic */
    TOKEN_NUMBER,
    TOKEN_STRING,
    TOKEN_SYMBOL,
};

struct token {
    enum token_kind kind;
    const char *text; /* without its quotes */
    size_t start, end;
};

struct lexer {
    struct compilation *c;
    const struct node *scalar;
    const struct node_place *places;
    struct token token;  /* the next to be taken */
    size_t previous_end; /* of the last that was */
    int depth;
    bool failed;
};

struct lexer lexer_start(struct compilation *c, const struct node *scalar);

/* Returns the token that was next. */
struct token lexer_advance(struct lexer *in);

/* The token after the next. */
struct token lexer_peek(const struct lexer *in);

/* Takes all up to the next space or semicolon as a name, such as a topic's; NULL for nothing. */
const char *lexer_take_label(struct lexer *in);

/* The token's text as a name, which can hold no variable. */
const char *lexer_name_of(struct lexer *in, struct token token);

/* Is it that symbol, or that word in any letter case? */
bool token_is(struct token token, const char *text);

bool lexer_take(struct lexer *in, const char *text);
void lexer_expect(struct lexer *in, const char *text);

/* From `start` to the end of the last token taken. */
struct span lexer_span_from(const struct lexer *in, size_t start);
struct span lexer_span_of(const struct lexer *in, struct token token);

/* `help` may be NULL. */
void lexer_fail(struct lexer *in, struct span span, const char *help, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* "expected `what`, found ..." */
void lexer_unexpected(struct lexer *in, const char *what, const char *help);

/* For a mistake that has been reported already. */
void lexer_give_up(struct lexer *in);
