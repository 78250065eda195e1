/* Times three ways from an Avro body of specs/enriched-transactions to a binary COPY row: the
 * generated code under cc and under libtcc, and avro-c's generic API. See decode.py.
 *
 * Usage: decode CODE SCHEMA RECORDS ROWS ROUNDS. Prints each round's nanoseconds a record. */
#include <avro.h>
#include <endian.h>
#include <err.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "compiler/backend/backend.h"
#include "runtime/base/arena.h"
#include "runtime/base/buffer.h"
#include "runtime/codecs/utf8.h"

#define COLUMNS 9
#define MILLIS_FROM_1970_TO_2000 946684800000L

struct contender {
    const char *name;
    int (*run)(struct ks_record *rec);
};

/* The batch loop's side of the ABI. No contender keeps a list of its rows. */

int ks_row(struct ks_record *rec, const struct ks_write *write, const struct ks_value *topic)
{
    return rec && write && topic;
}

int ks_read_key(struct ks_record *rec, struct ks_value *slots, int count)
{
    return ks_refuse(rec, "unexpected read of %d key slots into %p", count, (void *)slots);
}

int ks_read_header(struct ks_record *rec, struct ks_value *out, const struct ks_value *name)
{
    out->null = KS_ABSENT;
    return ks_refuse(rec, "unexpected read of the header %.*s", (int)name->size, name->p);
}

int ks_skip(struct ks_record *rec, enum ks_skip why)
{
    return ks_refuse(rec, "unexpected skip, for reason %d", why);
}

/* avro-c at its best: one reader and one value for all records, and kspec's own UTF-8 check. */

static avro_reader_t reader;
static avro_value_t decoded;

static void put_cell(struct ks_buffer *out, const void *bytes, int32_t size)
{
    size_t stored = size < 0 ? 0 : (size_t)size;
    uint32_t length = htobe32((uint32_t)size);
    ks_u8 *at = ks_buffer_room(out, sizeof length + stored);
    memcpy(at, &length, sizeof length);
    memcpy(at + sizeof length, bytes, stored);
    out->at += sizeof length + stored;
}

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
        avro_value_get_string(leaf, &text, &size);
        put_cell(out, text, (int32_t)size - 1);
        return ks_utf8_valid(text, size - 1) && strlen(text) == size - 1;
    case AVRO_INT64:
        avro_value_get_long(leaf, &number.integer);
        number.integer = (number.integer - MILLIS_FROM_1970_TO_2000) * 1000;
        break;
    case AVRO_DOUBLE:
        avro_value_get_double(leaf, &number.real);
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
    avro_value_get_size(record, &count);
    for (size_t i = 0; i < count; i++) {
        avro_value_t field, branch;
        avro_value_get_by_index(record, i, &field, NULL);
        avro_value_get_current_branch(&field, &branch);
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

static struct contender generated(const char *name, __typeof__(backend_jit) *compile,
                                  const char *code)
{
    struct ks_error error;
    const struct module *module = compile(code, &error);
    if (!module)
        errx(1, "%s", error.text);
    return (struct contender){name, module->program->streams[0]->values[0].run};
}

static struct ks_buffer read_file(const char *path)
{
    struct ks_buffer contents = {0};
    FILE *file = fopen(path, "rb");
    if (!file)
        err(1, "%s", path);
    while (!feof(file) && !ferror(file)) {
        ks_u8 *room = ks_buffer_room(&contents, BUFSIZ);
        contents.at += fread(room, 1, BUFSIZ, file);
    }
    fclose(file);
    return contents;
}

static double cpu_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* Each body in `records` follows its size. Returns the nanoseconds that one takes. */
static double time_pass(const struct contender *contender, struct ks_record *rec,
                        const struct ks_buffer *records)
{
    long count = 0;
    ks_buffer_truncate(&rec->out, 0);
    double started = cpu_nanoseconds();
    for (const ks_u8 *at = records->start; at < records->at; count++) {
        uint32_t size;
        memcpy(&size, at, sizeof size);
        rec->value = (struct ks_value){.p = at + sizeof size, .size = size};
        if (!contender->run(rec))
            errx(1, "%s refused record %ld: %s", contender->name, count, rec->cause);
        at += sizeof size + size;
    }
    return (cpu_nanoseconds() - started) / (double)count;
}

int main(int argc, char **argv)
{
    if (argc != 6)
        errx(2, "usage: decode CODE SCHEMA RECORDS ROWS ROUNDS");
    struct ks_buffer code = read_file(argv[1]), schema = read_file(argv[2]);
    struct ks_buffer records = read_file(argv[3]), rows = read_file(argv[4]);
    const struct contender contenders[] = {
        generic(ks_buffer_text(&schema)),
        generated("cc", backend_native, ks_buffer_text(&code)),
        generated("tcc", backend_jit, ks_buffer_text(&code)),
    };
    struct ks_arena scratch = {0};
    struct ks_record rec = {.scratch = &scratch};

    for (long round = strtol(argv[5], NULL, 10); round > 0; round--) {
        for (size_t i = 0; i < KS_COUNT(contenders); i++) {
            double nanoseconds = time_pass(&contenders[i], &rec, &records);
            if (ks_buffer_size(&rec.out) != ks_buffer_size(&rows) ||
                memcmp(rec.out.start, rows.start, ks_buffer_size(&rows)) != 0)
                errx(1, "%s wrote other rows than expected", contenders[i].name);
            printf("%s\"%s\": %.2f", i == 0 ? "{" : ", ", contenders[i].name, nanoseconds);
        }
        puts("}");
    }
    return 0;
}
