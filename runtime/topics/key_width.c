/* How many fields a record's key has, where the spec gives the key no format. A change event's key
 * is its row's primary key, so this tells whether the sink's keys can be that. */
#include <jansson.h>
#include <limits.h>
#include <string.h>

#include "runtime/abi/match.h"
#include "runtime/formats/guess.h"
#include "runtime/formats/proto_lexer.h"
#include "runtime/registry/signs.h"
#include "runtime/topics/decoder.h"

enum {
    UNTOLD = INT_MAX
};

/* JSON with or without Connect's envelope, or Connect's text, as in Struct{a=1,b=2}. */
static int width_of_text(const struct ks_value *key)
{
    json_t *json = json_loadb((const char *)key->p, key->size, JSON_DECODE_INT_AS_REAL, NULL);
    const json_t *payload =
        json_object_get(json, "schema") ? json_object_get(json, "payload") : NULL;
    int width = (int)json_object_size(payload ? payload : json);
    json_decref(json);
    if (key->size > strlen("Struct{") && memcmp(key->p, "Struct{", strlen("Struct{")) == 0)
        for (size_t i = 0; i < key->size; i++)
            width += key->p[i] == '=';
    return width;
}

/* Each field has a number after its "=". */
static int width_of_proto(const char *text)
{
    int width = 0;
    bool after_equals = false;
    for (struct ks_proto_token token = ks_proto_token(text); token.kind != KS_PROTO_END;
         token = ks_proto_token(token.text + token.size)) {
        width += after_equals && token.kind == KS_PROTO_NUMBER;
        after_equals = token.kind == KS_PROTO_SYMBOL && *token.text == '=';
    }
    return width;
}

static int width_of_schema(const struct ks_schema *schema)
{
    if (strcmp(schema->format, "protobuf") == 0)
        return width_of_proto(schema->text);
    json_t *json = json_loads(schema->text, JSON_DECODE_ANY, NULL);
    size_t width = json_array_size(json_object_get(json, "fields")) +
                   json_object_size(json_object_get(json, "properties"));
    json_decref(json);
    return width ? (int)width : 1;
}

static enum ks_status ask_registry(struct ks_decoder *decoder, int *width)
{
    struct ks_arena *arena = &decoder->scratch;
    struct ks_schemas versions = {0};
    if (ks_registry_is_named(decoder->registry))
        KS_TRY(ks_registry_versions(decoder->registry,
                                    ks_format(arena, "%s-key", decoder->topic->name), 0, arena,
                                    &versions, decoder->error));
    *width = versions.count ? width_of_schema(versions.items[versions.count - 1]) : UNTOLD;
    return KS_OK;
}

int ks_key_is_wider(struct ks_record *rec, struct ks_value *out, const struct ks_value *count)
{
    struct ks_decoder *decoder = (struct ks_decoder *)rec;
    const struct ks_value *key = &decoder->message.key;
    bool is_framed =
        !key->null && (ks_looks_framed(key) || ks_framing_guess(&decoder->message, true));
    if (is_framed && !decoder->topic->key_width)
        decoder->failure = ask_registry(decoder, &decoder->topic->key_width);
    out->i = !key->null && (is_framed ? decoder->topic->key_width : width_of_text(key)) > count->i;
    return decoder->failure == KS_OK;
}
