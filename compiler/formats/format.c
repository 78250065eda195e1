/* The table of formats. */
#include "compiler/formats/format.h"

#include <string.h>

#include "compiler/schema/extent.h"

extern const struct format avro_format, string_format, bytes_format, int32_format, int64_format;
extern const struct format json_format, json_schema_format, connect_json_format, protobuf_format;
extern const struct format csv_format, float32_format, float64_format, uuid_format;

static const struct format *const formats[] = {
    &avro_format,    &protobuf_format, &json_schema_format, &json_format,  &connect_json_format,
    &string_format,  &bytes_format,    &int32_format,       &int64_format, &float32_format,
    &float64_format, &uuid_format,     &csv_format,
};

const struct format *format_find(const char *name)
{
    for (size_t i = 0; i < KS_COUNT(formats); i++)
        if (strcmp(formats[i]->name, name) == 0)
            return formats[i];
    return NULL;
}

const struct type *format_parse(struct compilation *c, const struct format *format,
                                const struct ks_schema *schema, const struct spec_part *part,
                                struct span where)
{
    const struct type *type = format->parse(c, schema, part, where);
    /* Such a record is read as Confluent's serializer writes it, which others do not. */
    if (type->kind == TYPE_BYTES && part->framing.value == FRAMING_NONE)
        diag_error(c, where, DIAG_OPTION_CONFLICT, "without framing, plain bytes need no schema")
            ->help = "set `format: bytes`";
    return extent_check(c, type, EXTENT_OF_DECODED, where, "the schema") ? type
                                                                         : type_of(TYPE_ERROR);
}

struct ks_strings format_names(struct compilation *c)
{
    struct ks_strings names = {0};
    for (size_t i = 0; i < KS_COUNT(formats); i++)
        ks_push(&c->arena, &names, formats[i]->name);
    return names;
}
