/* PostgreSQL's types: their names, and how a column's values travel. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "runtime/sql/kind.h"
#include "runtime/targets/postgres/abi.h"

/* A column's `wire` is one of these, perhaps with flags. A domain travels as its base type. */
enum ks_pg_wire {
    KS_PG_BOOLEAN,
    KS_PG_INT2,
    KS_PG_INT4,
    KS_PG_INT8,
    KS_PG_FLOAT4,
    KS_PG_FLOAT8,
    KS_PG_NUMERIC,
    KS_PG_TEXT,
    KS_PG_VARCHAR,
    KS_PG_BPCHAR,
    KS_PG_BYTEA,
    KS_PG_DATE,
    KS_PG_TIME,
    KS_PG_TIMESTAMP,
    KS_PG_TIMESTAMPTZ,
    KS_PG_UUID,
    KS_PG_JSON,
    KS_PG_JSONB,
    KS_PG_ENUM, /* the label: binary COPY takes it as it is, a parameter is text and needs a cast */

    KS_PG_ELEMENT = 0x3f, /* masks the flags out */
    KS_PG_ARRAY = 0x40,   /* of one dimension */

    /* With KS_PG_TEXT: the cell is text, or text[], and the server has to cast it to the column's
     * type. Binary COPY cannot write it to that column. */
    KS_PG_BY_TEXT = 0x80,
};

/* The OID of a scalar, or of an array's element. */
uint32_t ks_pg_element_oid(int wire);

/* The SQL type that such a cell is a binary value of, without a modifier: "bigint", "text[]". */
const char *ks_pg_wire_type(int wire);

struct ks_pg_type {
    int wire;      /* a type without an encoder of its own is KS_PG_TEXT | KS_PG_BY_TEXT */
    int precision; /* or length; -1 when there is none */
    int scale;

    const char *name; /* as the catalogue prints it */
    const char *bare; /* without the modifier, so that a cast to it rounds and cuts nothing */
};

/* Reads any spelling: "INT8", "varchar (5)[]", "timestamptz(3)". Returns NULL, or what is wrong.
 * What it accepts is a type's name and no more, so it is safe in SQL text. */
const char *ks_pg_type_parse(struct ks_arena *arena, const char *text, struct ks_pg_type *out);
