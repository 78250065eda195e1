/* The big-endian integers that cells are made of, and the layout of the composite ones. */
#pragma once

#include <endian.h>
#include <stdint.h>
#include <string.h>

#include "runtime/abi/record.h"

enum {
    KS_PG_LENGTH_SIZE = 4,
    KS_PG_MAX_CELL = 1000 * 1000 * 1000, /* the server allocates less than 1 GiB at once */
    KS_PG_JSONB_VERSION = 1,

    /* Dimensions, whether any element is null, their OID; then, unless it is empty, the length
     * and lower bound of its one dimension. */
    KS_PG_EMPTY_ARRAY_SIZE = 12,
    KS_PG_ARRAY_HEADER_SIZE = 20,

    /* The count of groups, the first one's power of 10000, the sign and the scale; then the groups,
     * of four digits each. */
    KS_PG_NUMERIC_HEADER_SIZE = 8,
    KS_PG_NUMERIC_NEGATIVE = 0x4000,
};

static inline ks_u8 *ks_pg_put16(ks_u8 *at, int number)
{
    uint16_t bytes = htobe16((uint16_t)number);
    return mempcpy(at, &bytes, sizeof bytes);
}

static inline ks_u8 *ks_pg_put32(ks_u8 *at, int64_t number)
{
    uint32_t bytes = htobe32((uint32_t)number);
    return mempcpy(at, &bytes, sizeof bytes);
}

static inline ks_u8 *ks_pg_put64(ks_u8 *at, int64_t number)
{
    uint64_t bytes = htobe64((uint64_t)number);
    return mempcpy(at, &bytes, sizeof bytes);
}

static inline int16_t ks_pg_get16(const ks_u8 *at)
{
    return (int16_t)(at[0] << 8 | at[1]);
}

static inline int32_t ks_pg_get32(const ks_u8 *at)
{
    uint32_t bytes;
    memcpy(&bytes, at, sizeof bytes);
    return (int32_t)be32toh(bytes);
}

static inline int64_t ks_pg_get64(const ks_u8 *at)
{
    uint64_t bytes;
    memcpy(&bytes, at, sizeof bytes);
    return (int64_t)be64toh(bytes);
}

/* The cell after the one whose length is at `at`. */
static inline const ks_u8 *ks_pg_next_cell(const ks_u8 *at)
{
    int32_t length = ks_pg_get32(at);
    return at + KS_PG_LENGTH_SIZE + (length > 0 ? length : 0);
}
