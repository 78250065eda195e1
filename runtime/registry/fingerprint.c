/* The fingerprint of a schema's meaning. Two spellings that it fails to equate cost a compilation;
 * two meanings that it equated would corrupt data. So it drops only what is known not to count. */
#include <jansson.h>
#include <openssl/sha.h>
#include <string.h>

#include "runtime/base/bom.h"
#include "runtime/base/buffer.h"
#include "runtime/codecs/binary.h"
#include "runtime/formats/proto_lexer.h"
#include "runtime/registry/registry.h"

static const char *const avro_remarks[] = {"doc", "order", "connect.doc", "avro.java.string"};
static const char *const json_remarks[] = {"description", "$comment", "doc"};
static const char *const avro_primitives[] = {"null",  "boolean", "int",   "long",
                                              "float", "double",  "bytes", "string"};

static bool is_among(const char *word, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(word, words[i]) == 0)
            return true;
    return false;
}

static const char *full_name(struct ks_arena *arena, const char *name, const char *space)
{
    return strchr(name, '.') || !*space ? name : ks_format(arena, "%s.%s", space, name);
}

static json_t *normal_avro(struct ks_arena *arena, json_t *schema, const char *space);

static void normalise_member(struct ks_arena *arena, json_t *object, const char *key,
                             const char *space)
{
    json_t *member = json_object_get(object, key);
    if (member)
        json_object_set_new(object, key, normal_avro(arena, member, space));
}

static void drop_avro_remarks(json_t *object)
{
    for (size_t i = 0; i < KS_COUNT(avro_remarks); i++)
        json_object_del(object, avro_remarks[i]);
}

/* Gives a record, enum or fixed its full name, and returns its namespace. */
static const char *normalise_name(struct ks_arena *arena, json_t *object, const char *space)
{
    const char *name = json_string_value(json_object_get(object, "name"));
    const char *own_space = json_string_value(json_object_get(object, "namespace"));
    if (!name)
        return space;

    name = ks_strdup(arena, full_name(arena, name, own_space ? own_space : space));
    json_object_set_new(object, "name", json_string(name));
    json_object_del(object, "namespace");
    const char *dot = strrchr(name, '.');
    return ks_strndup(arena, name, dot ? (size_t)(dot - name) : 0);
}

static json_t *normal_avro_object(struct ks_arena *arena, json_t *object, const char *space)
{
    const char *type = json_string_value(json_object_get(object, "type"));
    json_t *fields = json_object_get(object, "fields");

    drop_avro_remarks(object);
    json_object_del(object, "aliases"); /* a field's count, since hiding follows them */
    if (type && is_among(type, avro_primitives, KS_COUNT(avro_primitives)))
        return json_object_size(object) == 1 ? json_string(type) : json_incref(object);
    if (type && is_among(type, (const char *[]){"record", "error", "enum", "fixed"}, 4))
        space = normalise_name(arena, object, space);

    normalise_member(arena, object, "items", space);
    normalise_member(arena, object, "values", space);
    for (size_t i = 0; i < json_array_size(fields); i++) {
        drop_avro_remarks(json_array_get(fields, i));
        normalise_member(arena, json_array_get(fields, i), "type", space);
    }
    return json_incref(object);
}

/* Changes `schema` on the way, and returns a new reference. */
static json_t *normal_avro(struct ks_arena *arena, json_t *schema, const char *space)
{
    const char *name = json_string_value(schema);
    if (name && !is_among(name, avro_primitives, KS_COUNT(avro_primitives)))
        return json_string(full_name(arena, name, space));
    if (json_is_object(schema))
        return normal_avro_object(arena, schema, space);
    for (size_t i = 0; i < json_array_size(schema); i++)
        json_array_set_new(schema, i, normal_avro(arena, json_array_get(schema, i), space));
    return json_incref(schema);
}

/* A property that is merely called "description" has a schema as its value, never a string. */
static void drop_json_remarks(json_t *schema)
{
    for (size_t i = 0; i < KS_COUNT(json_remarks); i++)
        if (json_is_string(json_object_get(schema, json_remarks[i])))
            json_object_del(schema, json_remarks[i]);
    for (size_t i = 0; i < json_array_size(schema); i++)
        drop_json_remarks(json_array_get(schema, i));
    for (void *at = json_object_iter(schema); at; at = json_object_iter_next(schema, at))
        drop_json_remarks(json_object_iter_value(at));
}

static int append(const char *bytes, size_t size, void *out)
{
    ks_put(out, bytes, size);
    return 0;
}

static void put_json(struct ks_buffer *out, const char *text, bool is_avro)
{
    json_t *schema = json_loads(text, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    if (!schema) {
        ks_puts(out, text);
        return;
    }
    if (is_avro) {
        struct ks_arena names = {0};
        json_t *written = schema;
        schema = normal_avro(&names, written, "");
        json_decref(written);
        ks_arena_free(&names);
    } else {
        drop_json_remarks(schema);
    }
    json_dump_callback(schema, append, out, JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY);
    json_decref(schema);
}

static void put_tokens(struct ks_buffer *out, const char *text)
{
    for (struct ks_proto_token token = ks_proto_token(text); token.kind != KS_PROTO_END;
         token = ks_proto_token(token.text + token.size)) {
        ks_put(out, token.text, token.size);
        ks_putc(out, ' ');
    }
}

static void put_text(struct ks_buffer *out, const struct ks_schema *schema)
{
    const char *text = ks_after_bom(schema->text);
    if (strcmp(schema->format, "protobuf") == 0)
        put_tokens(out, text);
    else
        put_json(out, text, strcmp(schema->format, "avro") == 0);
}

const char *ks_fingerprint(struct ks_arena *arena, const struct ks_schema *schema)
{
    struct ks_buffer meaning = {0}, hex = {0};
    unsigned char digest[SHA256_DIGEST_LENGTH];

    ks_printf(&meaning, "%s %s", schema->format, schema->message ? schema->message : "0");
    ks_putc(&meaning, '\0');
    put_text(&meaning, schema);
    for (const struct ks_schema *const *each = schema->references; each && *each; each++) {
        ks_putc(&meaning, '\0');
        ks_printf(&meaning, "%s %s", (*each)->fingerprint, (*each)->name ? (*each)->name : "");
    }
    for (const char *const *rule = schema->rules; rule && *rule; rule++) {
        ks_putc(&meaning, '\0');
        ks_printf(&meaning, "rule %s", *rule);
    }
    SHA256(meaning.start, ks_buffer_size(&meaning), digest);
    ks_buffer_free(&meaning);
    ks_hex_encode(&hex, digest, sizeof digest);
    return ks_buffer_finish(&hex, arena);
}
