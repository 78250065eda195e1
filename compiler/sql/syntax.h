/* Parsed SQL. It has no types yet, so one tree serves every version of a schema. Operators, CASE
 * and the like are all calls of rows in the function table. */
#pragma once

#include "compiler/sql/lexer.h"
#include "compiler/sql/sql.h"

enum sql_kind {
    SQL_LITERAL,
    SQL_PATH,
    SQL_CALL,
    SQL_CAST,     /* of args[0] */
    SQL_INTERVAL, /* only ever added to a time, or taken from one */
};

enum sql_root {
    SQL_BARE, /* a path that starts with a field's name */
    SQL_VALUE,
    SQL_KEY,
    SQL_TOPIC,
    SQL_PARTITION,
    SQL_OFFSET,
    SQL_TIMESTAMP,
    SQL_HEADERS,
    SQL_WINDOW_START,
    SQL_WINDOW_END,
    SQL_ITEM,
    SQL_INDEX,
};

/* A name, or else an index; or neither, for the `[]` of `for_each`. */
struct sql_step {
    const char *name;
    const struct sql *index;
    struct span span;
};

struct sql {
    enum sql_kind kind;
    struct span span;
    int height;

    const struct expr *literal;

    enum sql_root root;
    const char *variable; /* the root as it is spelled, without its $ */
    int level;            /* of the loop, as in $item1; 0 for the innermost */
    KS_LIST(struct sql_step) steps;
    bool star;           /* the path ends in `*`, as only a column's may */
    bool is_like_string; /* the path is one name in double quotes */

    const struct sql_function *function;
    KS_LIST(const struct sql *) args;
    const struct type *type; /* of a cast */
    const struct zone *zone; /* of AT TIME ZONE */

    int64_t months, micros; /* of an interval */
};

/* The stages after parsing recurse, so an expression may be no deeper than this. */
enum {
    SQL_MAX_HEIGHT = 200
};

struct sql *sql_parse_expression(struct lexer *in);

/* What binds more tightly than any comparison. */
struct sql *sql_parse_operand(struct lexer *in);

/* A literal, a path, a call, or anything in parentheses. */
struct sql *sql_parse_primary(struct lexer *in);
struct sql *sql_parse_path(struct lexer *in, bool allow_star);
struct sql *sql_parse_literal(struct lexer *in); /* NULL when none comes next */
const struct type *sql_parse_type(struct lexer *in);

/* Reports the key of hmac_sha256 if a binary would give it away. */
void sql_refuse_written_key(struct compilation *c, const struct sql *key);

/* Is the token a name that needs no quotes here? */
bool sql_is_name(struct token token);

/* A node that spans from `start` to what has been read; sql_finish extends it. */
struct sql *sql_new(struct lexer *in, enum sql_kind kind, size_t start);
struct sql *sql_new_call(struct lexer *in, const char *function, size_t start,
                         const struct sql *first);
void sql_adopt(struct lexer *in, struct sql *parent, const struct sql *child);
struct sql *sql_add_arg(struct lexer *in, struct sql *call, const struct sql *arg);
struct sql *sql_finish(struct lexer *in, struct sql *node, size_t start);

struct sql_column {
    const struct sql *value;
    const char *alias;
};

/* [INSERT INTO topic] SELECT columns [FROM label] [WHERE condition] [WITHSTRUCTURE] */
struct sql_select {
    const char *topic;
    KS_LIST(struct sql_column) columns;
    const struct sql *where;
    bool with_structure;
};

/* False after a diagnostic. */
bool sql_parse_select(struct compilation *c, const struct node *scalar, struct sql_select *out);
