/* Columns for schemaless JSON, from a sample of its objects. A type is proposed only if every
 * sampled value comes back from it as it was. Any other value is later a bad record. */
#pragma once

#include "compiler/schema/type.h"
#include "runtime/base/map.h"

struct json_members {
    struct json_member {
        const char *name; /* NULL if no column can be called so */
        struct ks_value value;
    } * items;
    size_t count, capacity;
};

/* Of well-formed JSON; none unless it is an object. */
struct json_members json_members_of(struct ks_arena *arena, const struct ks_value *json);

/* NULL when there is none. */
const struct ks_value *json_member(const struct json_members *members, const char *name);

struct json_column {
    const char *name;
    size_t records; /* that have the member */
    unsigned forms; /* that its values take */
    unsigned units; /* in which all of its numbers would be recent times */
};

/* Zeroed, it is empty and ready. */
struct json_columns {
    KS_LIST(struct json_column *) list; /* in the order in which they were met */
    struct ks_map by_name;
    size_t records;
    bool has_others; /* some value was no object, or had a member that cannot be a column */
};

void json_columns_add(struct ks_arena *arena, struct json_columns *columns,
                      const struct ks_value *json);

/* Can the columns stand for the objects? Not where the names are data, such as ids. */
bool json_columns_fit(const struct json_columns *columns);

/* Was some member seen only once, so that a larger sample would probably show more? */
bool json_columns_have_rare(const struct json_columns *columns);

enum type_kind json_column_type(const struct json_column *column);

/* Are its values timestamps, all in UTC? */
bool json_column_is_instant(const struct json_column *column);

/* What the sample leaves open about it, as a comment; or NULL. It quotes no value. */
const char *json_column_doubt(struct ks_arena *arena, const struct json_column *column);
