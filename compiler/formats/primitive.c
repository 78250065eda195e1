/* The formats that are one value: string, bytes, int32 and int64. They are small enough for their
 * decoder and encoder to live here too. */
#include <string.h>

#include "compiler/emit/decoder.h"
#include "compiler/formats/format.h"
#include "compiler/formats/sample.h"
#include "runtime/base/buffer.h"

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

static const char *encode(struct compilation *c, const struct type *type, const struct node *value,
                          struct ks_buffer *out, const char **field)
{
    struct ks_value scalar;
    const char *why = sample_scalar(c, type, value, &scalar);

    *field = NULL;
    if (why)
        return why;
    if (type_is_integer(type))
        for (int shift = type->kind == TYPE_INT32 ? 24 : 56; shift >= 0; shift -= 8)
            ks_putc(out, (ks_u8)(scalar.i >> shift));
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
