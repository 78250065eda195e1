/* avro-c decodes the blocks. The header is read here, because avro-c keeps no logical types, and so
 * is each block's frame, because it trusts those. It is handed a header of its own, and then the
 * blocks that are whole. */
#include "compiler/cli/input/container.h"

#include <avro.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/formats/avro/avro.h"
#include "compiler/schema/extent.h"
#include "runtime/base/buffer.h"
#include "runtime/base/try.h"
#include "runtime/formats/varint.h"
#include "runtime/registry/registry.h"

#define MAGIC "Obj\1"

enum {
    MAGIC_SIZE = 4,
    SYNC_SIZE = 16,
    MAX_HEADER_MIB = 16,
    CHUNK = 64 << 10
};

struct container {
    struct ks_arena arena;
    const char *name;
    FILE *file;
    struct ks_schema schema;
    const char *codec;
    ks_u8 sync[SYNC_SIZE];
    size_t header_size;
    size_t records, announced; /* read so far, and in the blocks so far */
    bool damaged;

    struct ks_buffer piece; /* for avro-c: the header, or a block */
    size_t replayed;
    FILE *replay;
    avro_file_reader_t reader;
    avro_value_t value;
};

bool container_is_next(FILE *file)
{
    return ungetc(getc(file), file) == MAGIC[0];
}

static bool read_long(struct container *container, int64_t *out)
{
    ks_u8 bytes[KS_VARINT_MAX];
    uint64_t number = 0;
    size_t size = 0;

    for (int byte = 0x80;
         byte >= 0x80 && size < sizeof bytes && (byte = getc(container->file)) >= 0;)
        bytes[size++] = (ks_u8)byte;
    bool whole = ks_varint(bytes, bytes + size, &number);
    *out = ks_unzigzag(number);
    return whole;
}

/* NULL when it is cut short, or the header grows too large. */
static const char *read_text(struct container *container)
{
    int64_t size;
    if (!read_long(container, &size) || size < 0 ||
        (container->header_size += (size_t)size + 1) > (size_t)MAX_HEADER_MIB << 20)
        return NULL;
    char *text = ks_alloc(&container->arena, (size_t)size + 1);
    return fread(text, 1, (size_t)size, container->file) == (size_t)size ? text : NULL;
}

static bool read_entry(struct container *container)
{
    const char *key = read_text(container);
    const char *value = key ? read_text(container) : NULL;
    if (value && strcmp(key, "avro.schema") == 0)
        container->schema.text = value;
    if (value && strcmp(key, "avro.codec") == 0)
        container->codec = value;
    return value;
}

static bool read_header(struct container *container)
{
    char magic[MAGIC_SIZE];
    if (!fread(magic, sizeof magic, 1, container->file) || memcmp(magic, MAGIC, sizeof magic) != 0)
        return false;

    for (int64_t count, size; read_long(container, &count);) {
        if (count == 0)
            return container->schema.text && fread(container->sync, SYNC_SIZE, 1, container->file);
        if (count < 0 && !read_long(container, &size))
            return false;
        for (; count != 0; count += count < 0 ? 1 : -1)
            if (!read_entry(container))
                return false;
    }
    return false;
}

/* avro-c refuses some valid defaults, such as a decimal zero, and a reader needs none. */
static void drop_defaults(json_t *schema)
{
    json_object_del(schema, "default");
    json_object_del(schema, "connect.default");
    for (size_t i = 0; i < json_array_size(schema); i++)
        drop_defaults(json_array_get(schema, i));
    for (void *at = json_object_iter(schema); at; at = json_object_iter_next(schema, at))
        drop_defaults(json_object_iter_value(at));
}

static void put_text(struct ks_buffer *out, const char *text)
{
    ks_put_varint(out, ks_zigzag((int64_t)strlen(text)));
    ks_puts(out, text);
}

static void write_header(struct container *container)
{
    struct ks_buffer *out = &container->piece;
    json_t *schema = json_loads(container->schema.text, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    drop_defaults(schema);
    char *text = json_dumps(schema, JSON_ENCODE_ANY);

    ks_puts(out, MAGIC);
    ks_put_varint(out, ks_zigzag(2));
    put_text(out, "avro.codec");
    put_text(out, container->codec);
    put_text(out, "avro.schema");
    put_text(out, text ? text : container->schema.text);
    ks_put_varint(out, 0);
    ks_put(out, container->sync, SYNC_SIZE);
    free(text);
    json_decref(schema);
}

/* In chunks, so that a wrong size takes no more memory than the file has bytes. */
static bool read_bytes(FILE *file, size_t size, struct ks_buffer *out)
{
    for (size_t chunk; size; size -= chunk, out->at += chunk) {
        chunk = size < CHUNK ? size : CHUNK;
        if (!fread(ks_buffer_room(out, chunk), chunk, 1, file))
            return false;
    }
    return true;
}

/* Leaves out a block without records, which avro-c would take for the end. */
static bool read_block(struct container *container)
{
    struct ks_buffer *out = &container->piece;
    int64_t count, size;
    if (!read_long(container, &count) || !read_long(container, &size) || count < 0 || size < 0)
        return false;
    ks_put_varint(out, ks_zigzag(count));
    ks_put_varint(out, ks_zigzag(size));
    if (!read_bytes(container->file, (size_t)size + SYNC_SIZE, out) ||
        memcmp(out->at - SYNC_SIZE, container->sync, SYNC_SIZE) != 0)
        return false;
    if (!count)
        ks_buffer_truncate(out, 0);
    container->announced += (size_t)count;
    return true;
}

static ssize_t replay(void *cookie, char *bytes, size_t size)
{
    struct container *container = cookie;
    struct ks_buffer *piece = &container->piece;
    while (!container->damaged && container->replayed == ks_buffer_size(piece)) {
        if (ungetc(getc(container->file), container->file) == EOF)
            return 0;
        container->replayed = 0;
        ks_buffer_truncate(piece, 0);
        container->damaged = !read_block(container);
    }
    if (container->damaged)
        return 0;
    size_t left = ks_buffer_size(piece) - container->replayed;
    size = size < left ? size : left;
    memcpy(bytes, piece->start + container->replayed, size);
    container->replayed += size;
    return (ssize_t)size;
}

static bool is_known_codec(const char *codec)
{
    static const char *const codecs[] = {"null", "deflate", "snappy", "lzma"};
    for (size_t i = 0; i < KS_COUNT(codecs); i++)
        if (strcmp(codec, codecs[i]) == 0)
            return true;
    return false;
}

/* Through records alone, so that a value would never end. */
static bool holds_itself(const struct avro *schema, int depth)
{
    ks_each(field, &schema->fields)
        if (depth > TYPE_MAX_LEVELS || holds_itself(field->schema, depth + 1))
            return true;
    return false;
}

/* avro-c builds a whole value before it reads one, whatever that takes. */
static enum ks_status check_schema(const struct container *container, struct ks_error *error)
{
    struct compilation c = {0};
    const char *why = NULL;
    const struct avro *schema = avro_parse(&c, &container->schema, (struct span){0});
    if (!schema || !extent_check(&c, schema->type, EXTENT_OF_ALL, (struct span){0}, "the schema"))
        why = c.diagnostics.items[c.diagnostics.count - 1]->message;
    else if (holds_itself(schema, 0))
        why = "its record holds itself without end";
    enum ks_status status =
        why ? ks_fail(error, KS_FAULT, "%s cannot be read: %s", container->name, why) : KS_OK;
    ks_arena_free(&c.arena);
    return status;
}

static enum ks_status start_reading(struct container *container, struct ks_error *error)
{
    if (!read_header(container))
        return ks_fail(error, KS_FAULT,
                       "%s is neither JSON Lines nor an Avro container file with a whole header "
                       "of at most %d MiB",
                       container->name, MAX_HEADER_MIB);
    if (!is_known_codec(container->codec))
        return ks_fail(error, KS_FAULT,
                       "%s is compressed with %.20s: use deflate, snappy, lzma or none",
                       container->name, container->codec);
    KS_TRY(check_schema(container, error));
    container->schema.fingerprint = ks_fingerprint(&container->arena, &container->schema);

    write_header(container);
    container->replay = fopencookie(container, "r", (cookie_io_functions_t){.read = replay});
    if (avro_file_reader_fp(container->replay, container->name, 0, &container->reader))
        return ks_fail(error, KS_FAULT, "%s cannot be read: %s", container->name, avro_strerror());

    avro_schema_t schema = avro_file_reader_get_writer_schema(container->reader);
    avro_value_iface_t *generic = avro_generic_class_from_schema(schema);
    avro_schema_decref(schema);
    if (!generic)
        return ks_fail(error, KS_FAULT, "%s cannot be read: %s", container->name, avro_strerror());
    avro_generic_value_new(generic, &container->value);
    avro_value_iface_decref(generic);
    return KS_OK;
}

enum ks_status container_open(FILE *file, const char *name, struct container **out,
                              struct ks_error *error)
{
    struct container *container = ks_resize(NULL, sizeof *container);
    *container = (struct container){.file = file, .schema.format = "avro", .codec = "null"};
    container->name = ks_strdup(&container->arena, name);

    enum ks_status status = start_reading(container, error);
    if (status)
        container_close(container);
    *out = status ? NULL : container;
    return status;
}

void container_close(struct container *container)
{
    if (!container)
        return;
    if (container->value.iface)
        avro_value_decref(&container->value);
    if (container->reader)
        avro_file_reader_close(container->reader);
    if (container->replay)
        fclose(container->replay);
    ks_buffer_free(&container->piece);
    ks_arena_free(&container->arena);
    free(container);
}

const struct ks_schema *container_schema(const struct container *container)
{
    return &container->schema;
}

static struct ks_value encode(avro_value_t *value, struct ks_arena *arena)
{
    size_t size = 0;

    /* As on Kafka, a body that is bytes and nothing else has no length. */
    if (avro_value_get_type(value) == AVRO_BYTES) {
        const void *bytes = NULL;
        avro_value_get_bytes(value, &bytes, &size);
        return (struct ks_value){.p = ks_copy(arena, bytes, size), .size = size};
    }
    avro_value_sizeof(value, &size);
    char *bytes = ks_alloc(arena, size);
    avro_writer_t writer = avro_writer_memory(bytes, (int64_t)size);
    avro_value_write(writer, value);
    avro_writer_free(writer);
    return (struct ks_value){.p = (const ks_u8 *)bytes, .size = size};
}

enum ks_status container_next(struct container *container, struct ks_arena *arena,
                              struct ks_value *body, struct ks_error *error)
{
    int result = avro_file_reader_read_value(container->reader, &container->value);
    if (result == 0) {
        container->records++;
        *body = encode(&container->value, arena);
        return KS_OK;
    }

    *body = (struct ks_value){.null = KS_NULL};
    if (result == EOF && !container->damaged && !ferror(container->file) &&
        container->records == container->announced)
        return KS_OK;
    return ks_fail(error, KS_FAULT, "%s is cut short or damaged after %zu records%s%s",
                   container->name, container->records, result == EOF ? "" : ": ",
                   result == EOF ? "" : avro_strerror());
}
