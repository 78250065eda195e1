/* Compares values in their binary form as the server would. */
#include "runtime/targets/postgres/cell.h"
#include "runtime/targets/postgres/postgres.h"
#include "runtime/targets/postgres/types.h"

/* Its sign, weight and digits, without the scale that it is shown at. */
static void put_numeric(struct ks_buffer *out, struct ks_sql_cell cell)
{
    const ks_u8 *first = cell.bytes + KS_PG_NUMERIC_HEADER_SIZE, *end = cell.bytes + cell.size;
    int16_t weight = ks_pg_get16(cell.bytes + 2), sign = ks_pg_get16(cell.bytes + 4);
    for (; first < end && !ks_pg_get16(first); first += 2)
        weight--;
    while (first < end && !ks_pg_get16(end - 2))
        end -= 2;
    if (first == end && !(sign & ~KS_PG_NUMERIC_NEGATIVE))
        return;
    ks_put(out, &sign, sizeof sign);
    ks_put(out, &weight, sizeof weight);
    ks_put(out, first, (size_t)(end - first));
}

/* Both zeros are equal, and so are all NaNs. */
static void put_float(struct ks_buffer *out, struct ks_sql_cell cell)
{
    bool wide = cell.size == sizeof(double);
    int64_t magnitude =
        wide ? ks_pg_get64(cell.bytes) & INT64_MAX : ks_pg_get32(cell.bytes) & INT32_MAX;
    int64_t infinity = wide ? 0x7ff0000000000000 : 0x7f800000;
    if (magnitude > infinity)
        ks_putc(out, 0);
    else if (magnitude)
        ks_put(out, cell.bytes, (size_t)cell.size);
}

static void put_unpadded(struct ks_buffer *out, struct ks_sql_cell cell)
{
    while (cell.size > 0 && cell.bytes[cell.size - 1] == ' ')
        cell.size--;
    ks_put(out, cell.bytes, (size_t)cell.size);
}

/* Of big-endian integers with a sign. */
static bool is_greater(struct ks_sql_cell a, struct ks_sql_cell b)
{
    if (a.bytes[0] != b.bytes[0])
        return (int8_t)a.bytes[0] > (int8_t)b.bytes[0];
    return memcmp(a.bytes, b.bytes, (size_t)a.size) > 0;
}

static int64_t integer(struct ks_sql_cell cell)
{
    return cell.size == sizeof(int64_t)   ? ks_pg_get64(cell.bytes)
           : cell.size == sizeof(int32_t) ? ks_pg_get32(cell.bytes)
                                          : ks_pg_get16(cell.bytes);
}

struct ks_sql_comparison ks_pg_comparison(int wire)
{
    bool is_float = wire == KS_PG_FLOAT4 || wire == KS_PG_FLOAT8;
    bool is_integer = (wire >= KS_PG_INT2 && wire <= KS_PG_INT8) ||
                      (wire >= KS_PG_DATE && wire <= KS_PG_TIMESTAMPTZ);
    return (struct ks_sql_comparison){
        .has_equality =
            !(wire & (KS_PG_ARRAY | KS_PG_BY_TEXT)) && wire != KS_PG_JSON && wire != KS_PG_JSONB,
        .put_canonical = wire == KS_PG_NUMERIC  ? put_numeric
                         : wire == KS_PG_BPCHAR ? put_unpadded
                         : is_float             ? put_float
                                                : NULL,
        .is_greater = is_integer ? is_greater : NULL,
        .integer = wire >= KS_PG_INT2 && wire <= KS_PG_INT8 ? integer : NULL,
        .is_text = wire == KS_PG_TEXT || wire == KS_PG_VARCHAR,
    };
}
