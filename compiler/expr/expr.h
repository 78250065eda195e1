/* The typed tree. A record is an expression over its input's slots; transforms build new trees
 * from old ones, and nodes never change, so they can be shared. A shared node is computed once,
 * and one that no column or condition reaches is not computed, nor its input decoded. */
#pragma once

#include <stdint.h>

#include "compiler/expr/slot.h"

enum expr_kind {
    EXPR_NULL,      /* of any type; of TYPE_ERROR after a diagnostic */
    EXPR_LITERAL,   /* literal */
    EXPR_IMMEDIATE, /* literal.i, as a plain C argument of a call; spelled `name` if it has one */
    EXPR_INPUT,     /* slot */
    EXPR_METADATA,  /* the member `name` of struct ks_record */
    EXPR_KEY_SLOT,  /* slot `index` of the separately compiled key */
    EXPR_RETYPE,    /* args[0], whose representation suits this type too */
    EXPR_STRUCT,    /* the members are args; null exactly when `presence` is */
    EXPR_EACH,      /* the array or map args[0], with each item replaced by args[1] */
    EXPR_ELEMENT,   /* of the array or map args[0], the item whose index or key is args[1] */
    EXPR_CALL,      /* name(rec, &result, args...) in the runtime */
    EXPR_IF,        /* args[1] when args[0] is true, else args[2]; only that one is computed */
    EXPR_IS_NULL,   /* of args[0] */
    EXPR_JSON,      /* args[0] written as JSON; null when it is */
};

struct exprs {
    const struct expr **items;
    size_t count, capacity;
};

/* The members of a JSON object that a rebuilt struct has no fields for: see abridged.h. */
struct rests {
    struct rest {
        const struct expr *object; /* as JSON */
        const struct slot *slot;   /* the object's, if it has one */
        const char *prefix;        /* goes in front of each name */
        struct ks_strings left_out;
        bool is_unwanted; /* by an output with a schema: the object's type is exhaustive */
        struct span span; /* what first rebuilt it */
    } * items;
    size_t count, capacity;
};

struct expr {
    enum expr_kind kind;
    const struct type *type;
    struct span span; /* what in the spec made it; no source for the plain input */

    struct exprs args;
    const char *name;
    struct ks_value literal;
    struct slot *slot;
    const char *origin;     /* of a leaf that reads the record: its path */
    const char *first_read; /* of a call: the origin of its first argument that has one */
    const struct expr *presence;
    struct rests rests; /* of a struct */
    int index;
    bool tagged;     /* of JSON */
    bool takes_null; /* of a call: otherwise a null argument gives null without calling */
};

/* Leaves. */
const struct expr *expr_error(struct compilation *c);
const struct expr *expr_null(struct compilation *c, const struct type *type);
const struct expr *expr_literal(struct compilation *c, const struct type *type,
                                struct ks_value value);
const struct expr *expr_boolean(struct compilation *c, bool value);
const struct expr *expr_integer(struct compilation *c, int64_t value); /* int64 */
const struct expr *expr_string(struct compilation *c, const char *text);
const struct expr *expr_immediate(struct compilation *c, int64_t value);
const struct expr *expr_spelled(struct compilation *c, int64_t value, const char *spelling);
const struct expr *expr_unit(struct compilation *c, enum ks_unit unit);
const struct expr *expr_metadata(struct compilation *c, const char *name, const struct type *type);
const struct expr *expr_key_slot(struct compilation *c, int index, const char *path,
                                 const struct type *type);

/* The slot's logical value. */
const struct expr *expr_input(struct compilation *c, struct slot *slot);

/* The same as it is decoded, before a logical type refines it. */
const struct expr *expr_stored(struct compilation *c, struct slot *slot);

/* Calls `int function(struct ks_record *, struct ks_value *result, ...)` with a pointer to each
 * argument's value, or the number itself for an immediate. result->null is 0 on entry, and the
 * function may set it if `type` is nullable. It is not called when an argument is null. */
const struct expr *expr_call_list(struct compilation *c, struct span span, const struct type *type,
                                  const char *function, bool takes_null, size_t count,
                                  const struct expr *const *args);

#define EXPR_ARGS(...)                                                          \
    sizeof((const struct expr *[]){__VA_ARGS__}) / sizeof(const struct expr *), \
        (const struct expr *[])                                                 \
    {                                                                           \
        __VA_ARGS__                                                             \
    }
#define expr_call(c, span, type, function, ...) \
    expr_call_list((c), (span), (type), (function), false, EXPR_ARGS(__VA_ARGS__))

/* The same for a function that looks at nulls itself. */
#define expr_call_on_null(c, span, type, function, ...) \
    expr_call_list((c), (span), (type), (function), true, EXPR_ARGS(__VA_ARGS__))

/* Keeps the value's nullability. */
const struct expr *expr_retype(struct compilation *c, const struct expr *value,
                               const struct type *type);

/* The value where a test has shown that it is not null. */
const struct expr *expr_present(struct compilation *c, const struct expr *value);

/* The same value, with a type that allows null. */
const struct expr *expr_optional(struct compilation *c, const struct expr *value);

const struct expr *expr_is_null(struct compilation *c, const struct expr *value);
const struct expr *expr_json(struct compilation *c, const struct expr *value);

/* The same with each union's value inside {"branch": value}, as Avro's own JSON has it. */
const struct expr *expr_tagged_json(struct compilation *c, const struct expr *value);

/* A null condition is false. Returns NULL unless the branches have equal types (or one is
 * TYPE_NULL) and any arrays, maps and unions in them are the same on both sides. */
const struct expr *expr_if(struct compilation *c, const struct expr *condition,
                           const struct expr *then, const struct expr *otherwise);

bool expr_is_true(const struct expr *value);       /* known at compile time to be true */
bool expr_is_never_true(const struct expr *value); /* known to be false or null */

/* The input field that a value comes from, for messages; NULL for a constant. */
const char *expr_origin(const struct expr *value);

/* What the value is whenever it is not null: without retyping and guards. */
const struct expr *expr_unguarded(const struct expr *value);

/* A node with no arguments yet, for the constructors of compiler/expr. */
struct expr *expr_new(struct compilation *c, enum expr_kind kind, const struct type *type);

/* Structs. */
struct fields {
    struct field {
        const char *name;
        const struct expr *value;
    } * items;
    size_t count, capacity;
};

/* The members as they are when the struct is not null: for building a struct in its place. */
struct fields expr_members(struct compilation *c, const struct expr *value);

/* A struct that has the name of `like` and is null when it is. `like` may be NULL. */
const struct expr *expr_struct(struct compilation *c, const struct expr *like,
                               const struct fields *fields);

/* A member on its own: null when the struct is. */
const struct expr *expr_lift(struct compilation *c, const struct expr *parent,
                             const struct expr *member);

/* All the members, each lifted. */
struct fields expr_lifted_members(struct compilation *c, const struct expr *value);

/* The lifted member, or NULL when there is none. An open type has every name. */
const struct expr *expr_field(struct compilation *c, const struct expr *value, const char *name);

/* Arrays and maps. The item and key stand for each one in turn, and mean something only in the
 * `item` given to expr_each for the same collection. */
const struct expr *expr_item(struct compilation *c, const struct expr *collection);
const struct expr *expr_item_key(struct compilation *c, const struct expr *map);
const struct expr *expr_each(struct compilation *c, const struct expr *collection,
                             const struct expr *item);
const struct expr *expr_element(struct compilation *c, const struct expr *array,
                                const struct expr *index);

/* The slot whose layout the bytes of an array or map have; NULL for a constant null. */
struct slot *expr_layout(struct compilation *c, const struct expr *collection);
