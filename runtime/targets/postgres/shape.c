#include "runtime/targets/postgres/shape.h"

/* A B-tree takes entries of about 2700 bytes. */
enum {
    SAFE_INDEX_ENTRY = 2000
};

static int wire_of(const struct ks_pg_shape *shape, int cell)
{
    return ks_pg_column(shape->rows.write, cell)->wire;
}

/* Can equal keys differ in their bytes? */
static bool keys_have_spellings(const struct ks_pg_shape *shape)
{
    for (int cell = 0; cell < shape->rows.write->key_count; cell++) {
        int wire = wire_of(shape, cell);
        if (wire == KS_PG_NUMERIC || wire == KS_PG_FLOAT4 || wire == KS_PG_FLOAT8 ||
            wire == KS_PG_BPCHAR)
            return true;
    }
    return false;
}

struct ks_pg_shape *ks_pg_shape(struct ks_arena *arena, struct ks_pg_rows rows)
{
    const struct ks_write *write = rows.write;
    struct ks_pg_shape *shape = ks_new(arena, struct ks_pg_shape);
    shape->rows = rows;
    shape->cells = ks_new_array(arena, struct ks_pg_cell, 2 * write->column_count);
    shape->columns = ks_new_array(arena, const struct ks_live_column *, write->column_count);
    for (int cell = 0; cell < write->column_count; cell++)
        shape->columns[cell] = ks_pg_live_column(&rows, cell);
    shape->dml = ks_pg_dml(arena, &rows);
    shape->liberties = ks_pg_liberties(&rows, shape->dml.method);
    shape->last_always_wins =
        write->op != KS_INSERT_IGNORE && write->newer_by < 0 && !keys_have_spellings(shape);
    return shape;
}

/* Its sign, weight and digits, without the scale that it is shown at. */
static void put_numeric(struct ks_buffer *out, struct ks_pg_cell cell)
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
static void put_float(struct ks_buffer *out, struct ks_pg_cell cell)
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

void ks_pg_put_comparable(struct ks_buffer *out, int wire, struct ks_pg_cell cell)
{
    size_t start = ks_buffer_size(out);
    while (wire == KS_PG_BPCHAR && cell.size > 0 && cell.bytes[cell.size - 1] == ' ')
        cell.size--;
    if (cell.size > 0 && wire == KS_PG_NUMERIC)
        put_numeric(out, cell);
    else if (cell.size > 0 && (wire == KS_PG_FLOAT4 || wire == KS_PG_FLOAT8))
        put_float(out, cell);
    else if (cell.size > 0)
        ks_put(out, cell.bytes, (size_t)cell.size);
    /* The size comes last, so that keys sort much as their index does. */
    int32_t size = cell.size < 0 ? cell.size : (int32_t)(ks_buffer_size(out) - start);
    bool is_short = size >= 0 && size < UINT8_MAX;
    if (!is_short)
        ks_put(out, &size, sizeof size);
    ks_putc(out, is_short ? size : UINT8_MAX);
}

bool ks_pg_harmless(const struct ks_pg_shape *shape, size_t row_size)
{
    int count = shape->rows.write->column_count;
    bool is_long = row_size > SAFE_INDEX_ENTRY;
    size_t indexed = 0;
    for (int cell = 0; cell < count; cell++) {
        int32_t size = shape->cells[cell].size;
        if (size < 0 && size != KS_PG_UNCHANGED_CELL && shape->columns[cell]->not_null)
            return false;
        if (is_long && size > 0 &&
            ks_pg_column_traits(shape->rows.live, shape->columns[cell])->indexed)
            indexed += (size_t)size;
    }
    return indexed <= SAFE_INDEX_ENTRY;
}

static bool is_signed_integer(int wire)
{
    return wire == KS_PG_INT2 || wire == KS_PG_INT4 || wire == KS_PG_INT8 || wire == KS_PG_DATE ||
           wire == KS_PG_TIME || wire == KS_PG_TIMESTAMP || wire == KS_PG_TIMESTAMPTZ;
}

/* Of big-endian integers, with NULL the least. */
static bool is_greater(struct ks_pg_cell a, struct ks_pg_cell b)
{
    if (a.size < 0 || b.size < 0)
        return a.size >= 0;
    if (a.bytes[0] != b.bytes[0])
        return (int8_t)a.bytes[0] > (int8_t)b.bytes[0];
    return memcmp(a.bytes, b.bytes, (size_t)a.size) > 0;
}

/* Can we tell which of two rows is newer, and is the winner's version the one that is stored? */
static bool versions_compare(const struct ks_pg_shape *shape)
{
    int version = shape->rows.write->newer_by;
    return version >= 0 && is_signed_integer(wire_of(shape, version)) &&
           !shape->columns[version]->identity;
}

static struct ks_pg_cell version_of(const struct ks_pg_shape *shape, const ks_u8 *row)
{
    int version = shape->rows.write->newer_by;
    ks_pg_split(row, version + 1, shape->cells);
    return shape->cells[version];
}

/* A stored row that is newer than the delete is newer than the earlier row too, so both leave it
 * alone. Any other is gone in the end. */
bool ks_pg_delete_overrules(const struct ks_pg_shape *deletes, const ks_u8 *delete,
                            const struct ks_pg_shape *shape, const ks_u8 *earlier)
{
    if (version_of(deletes, delete).size < 0)
        return true;
    return shape->rows.write->op != KS_DELETE && versions_compare(shape) &&
           !is_greater(version_of(shape, earlier), version_of(deletes, delete));
}

const ks_u8 *ks_pg_overruled(const struct ks_pg_shape *shape, const ks_u8 *earlier,
                             const ks_u8 *later)
{
    const struct ks_write *write = shape->rows.write;
    if (write->op == KS_INSERT_IGNORE)
        return later;
    struct ks_pg_cell *a = shape->cells, *b = a + write->column_count;
    ks_pg_split(earlier, write->column_count, a);
    ks_pg_split(later, write->column_count, b);
    /* The table keeps the first spelling of a key: 1.0 stays when 1.00 updates it. */
    for (int cell = 0; cell < write->key_count; cell++)
        if (a[cell].size != b[cell].size ||
            memcmp(a[cell].bytes, b[cell].bytes, (size_t)a[cell].size) != 0)
            return NULL;
    int version = write->newer_by;
    if (version < 0)
        return earlier;
    if (!versions_compare(shape))
        return NULL;
    return is_greater(a[version], b[version]) ? later : earlier;
}
