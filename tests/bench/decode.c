/* Times three ways from an Avro body of specs/enriched-transactions to a binary COPY row: the
 * generated code under cc and under libtcc, and avro-c's generic API. See decode.py.
 *
 * Usage: decode CODE SCHEMA RECORDS ROWS ROUNDS. */
#include <avro.h>

#include "runtime/codecs/utf8.h"
#include "tests/bench/contest.h"

#define COLUMNS 9
#define MILLIS_FROM_1970_TO_2000 946684800000L

/* avro-c at its best: one reader and one value for all records, and kspec's own UTF-8 check. */

static avro_reader_t reader;
static avro_value_t decoded;

static bool put_leaf(struct ks_buffer *out, avro_value_t *leaf, avro_type_t type)
{
    union {
        int64_t integer;
        double real;
    } number;
    const char *text;
    size_t size;

    switch (type) {
    case AVRO_STRING:
        if (avro_value_get_string(leaf, &text, &size) != 0)
            return false;
        put_cell(out, text, (int32_t)size - 1);
        return ks_utf8_valid(text, size - 1) && strlen(text) == size - 1;
    case AVRO_INT64:
        if (avro_value_get_long(leaf, &number.integer) != 0)
            return false;
        number.integer = (number.integer - MILLIS_FROM_1970_TO_2000) * 1000;
        break;
    case AVRO_DOUBLE:
        if (avro_value_get_double(leaf, &number.real) != 0)
            return false;
        break;
    default:
        put_cell(out, "", -1);
        return true;
    }
    uint64_t wire = htobe64((uint64_t)number.integer);
    put_cell(out, &wire, sizeof wire);
    return true;
}

static bool put_fields(struct ks_buffer *out, avro_value_t *record)
{
    size_t count;
    if (avro_value_get_size(record, &count) != 0)
        return false;
    for (size_t i = 0; i < count; i++) {
        avro_value_t field, branch;
        if (avro_value_get_by_index(record, i, &field, NULL) != 0 ||
            avro_value_get_current_branch(&field, &branch) != 0)
            return false;
        avro_type_t type = avro_value_get_type(&branch);
        if (!(type == AVRO_RECORD ? put_fields(out, &branch) : put_leaf(out, &branch, type)))
            return false;
        if (type == AVRO_NULL && i == COLUMNS - 2) /* LOCATION stands for two columns. */
            put_cell(out, "", -1);
    }
    return true;
}

static int run_generic(struct ks_record *rec)
{
    uint16_t columns = htobe16(COLUMNS);
    ks_put(&rec->out, &columns, sizeof columns);
    avro_reader_memory_set_source(reader, (const char *)rec->value.p, (int64_t)rec->value.size);
    return avro_value_read(reader, &decoded) == 0 && put_fields(&rec->out, &decoded);
}

static struct contender generic(const char *schema_text)
{
    avro_schema_t schema;
    if (avro_schema_from_json_length(schema_text, strlen(schema_text), &schema) != 0 ||
        avro_generic_value_new(avro_generic_class_from_schema(schema), &decoded) != 0)
        errx(1, "%s", avro_strerror());
    reader = avro_reader_memory("", 0);
    return (struct contender){"avro-c", run_generic};
}

int main(int argc, char **argv)
{
    if (argc != 6)
        errx(2, "usage: decode CODE SCHEMA RECORDS ROWS ROUNDS");
    struct ks_buffer schema = read_file(argv[2]);
    const struct contender contenders[] = {
        generic(ks_buffer_text(&schema)),
        generated("cc", backend_native, argv[1]),
        generated("tcc", backend_jit, argv[1]),
    };
    hold_contest(contenders, KS_COUNT(contenders), argv + 3);
    return 0;
}
