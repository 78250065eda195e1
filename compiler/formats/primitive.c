/* The formats that are one value: a string, bytes, a number or a uuid. They are small enough for
 * their decoder and encoder to live here too. */
#include <string.h>

#include "compiler/emit/decoder.h"
#include "compiler/formats/format.h"
#include "compiler/formats/sample.h"
#include "runtime/base/buffer.h"
#include "runtime/codecs/binary.h"

/* Each is named after its type. */
static const struct type *parse(struct compilation *c, const struct ks_schema *schema,
                                const struct spec_part *part, struct span where)
{
    (void)part;
    return type_nullable(c, type_parse(c, schema->format, where), false);
}

static void read_root(struct emitter *e, struct slot *root, const char *bytes)
{
    if (!root->local)
        return;
    if (root->type->kind == TYPE_BYTES)
        emit_line(e, "%s = %s;", root->local, bytes);
    else
        emit_step(e, KS_STAGE_READ, root->path, "ks_primitive_%s(rec, &%s, %d, &%s)",
                  type_print(e->c, root->type), bytes, strcmp(root->path, "$key") == 0,
                  root->local);
}

static void put_big_endian(struct ks_buffer *out, uint64_t number, int bits)
{
    for (int shift = bits - 8; shift >= 0; shift -= 8)
        ks_putc(out, (ks_u8)(number >> shift));
}

static void put_float32(struct ks_buffer *out, float number)
{
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    put_big_endian(out, bits, 32);
}

static void put_uuid(struct ks_buffer *out, const ks_u8 *uuid)
{
    char text[KS_UUID_TEXT];
    ks_print_uuid(text, uuid);
    ks_put(out, text, sizeof text);
}

static const char *encode(struct compilation *c, const struct type *type, const struct node *value,
                          struct ks_buffer *out, const char **field)
{
    struct ks_value scalar;
    const char *why = sample_scalar(c, type, value, &scalar);

    *field = NULL;
    if (why)
        return why;
    if (type->kind == TYPE_FLOAT32)
        put_float32(out, (float)scalar.f);
    else if (type_is_number(type)) /* a float64 shares its bits with `i` */
        put_big_endian(out, (uint64_t)scalar.i, type->kind == TYPE_INT32 ? 32 : 64);
    else if (type->kind == TYPE_UUID)
        put_uuid(out, scalar.p);
    else
        ks_put(out, scalar.p, scalar.size);
    return NULL;
}

static const struct decoder decoder = {.read = read_root};

#define PRIMITIVE(word)                                                                            \
    {                                                                                              \
        .name = (word), .home = SCHEMA_NONE, .parse = parse, .decoder = &decoder, .encode = encode \
    }

const struct format string_format = PRIMITIVE("string");
const struct format bytes_format = PRIMITIVE("bytes");
const struct format int32_format = PRIMITIVE("int32");
const struct format int64_format = PRIMITIVE("int64");
const struct format float32_format = PRIMITIVE("float32");
const struct format float64_format = PRIMITIVE("float64");
const struct format uuid_format = PRIMITIVE("uuid");
