/* Reads the fields of a result in text format. */
#pragma once

#include <libpq-fe.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#include "runtime/base/arena.h"

/* One row. Each call takes its next field, so they come in the order of the select list. */
struct ks_pg_fields {
    const PGresult *result;
    int row, next;
};

/* NULL for NULL. It lasts as long as the result. */
static inline const char *ks_pg_next(struct ks_pg_fields *fields)
{
    int column = fields->next++;
    if (PQgetisnull(fields->result, fields->row, column))
        return NULL;
    return PQgetvalue(fields->result, fields->row, column);
}

static inline const char *ks_pg_next_text(struct ks_pg_fields *fields, struct ks_arena *arena)
{
    const char *text = ks_pg_next(fields);
    return text ? ks_strdup(arena, text) : NULL;
}

static inline bool ks_pg_next_flag(struct ks_pg_fields *fields)
{
    const char *text = ks_pg_next(fields);
    return text && *text == 't';
}

static inline int64_t ks_pg_next_number(struct ks_pg_fields *fields)
{
    const char *text = ks_pg_next(fields);
    return text ? strtoll(text, NULL, 10) : 0;
}
