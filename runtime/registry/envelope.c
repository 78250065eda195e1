/* A producer writes the same bytes around every payload of one schema. So a record that starts and
 * ends as a recent one did has that one's schema, and only its payload needs scanning. If what lies
 * between is more than one value, the decoder refuses it. */
#include "runtime/registry/envelope.h"

#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/codecs/json_scan.h"
#include "runtime/formats/guess.h"
#include "runtime/formats/json_envelope.h"

static bool is_wrapped_in(const struct ks_wrapping *wrapping, const struct ks_value *part)
{
    size_t size = ks_buffer_size(&wrapping->text), after = size - wrapping->before;
    const ks_u8 *text = wrapping->text.start;
    return wrapping->schema && part->size > size && memcmp(part->p, text, wrapping->before) == 0 &&
           memcmp(part->p + part->size - after, text + wrapping->before, after) == 0;
}

static const struct ks_schema *find_schema(struct ks_envelopes *envelopes,
                                           const struct ks_value *text)
{
    struct ks_schema *schema = ks_map_get(&envelopes->schemas, text->p, text->size);
    if (!schema) {
        schema = ks_new(&envelopes->arena, struct ks_schema);
        schema->format = "connect_json";
        schema->text = ks_strndup(&envelopes->arena, text->p, text->size);
        schema->fingerprint = ks_fingerprint(&envelopes->arena, schema);
        ks_map_put(&envelopes->schemas, &envelopes->arena, text->p, text->size, schema);
    }
    return schema;
}

/* The oldest makes way, and gives its memory. */
static const struct ks_wrapping *remember(struct ks_envelopes *envelopes,
                                          const struct ks_value *part,
                                          const struct ks_json_envelope *envelope)
{
    struct ks_wrapping *newest = envelopes->recent;
    struct ks_buffer text = newest[KS_RECENT_ENVELOPES - 1].text;
    size_t before = (size_t)(envelope->payload.p - part->p);
    size_t payload_end = before + envelope->payload.size;

    text.at = text.start;
    ks_put(&text, part->p, before);
    ks_put(&text, part->p + payload_end, part->size - payload_end);
    memmove(newest + 1, newest, (KS_RECENT_ENVELOPES - 1) * sizeof *newest);
    *newest = (struct ks_wrapping){text, before, find_schema(envelopes, &envelope->schema)};
    return newest;
}

static enum ks_status refuse(const struct ks_value *part, bool is_key, struct ks_error *error)
{
    struct ks_json_fault fault;
    const ks_u8 *end = part->p + part->size, *at = ks_json_skip_preamble(part->p, end);
    if (ks_json_validate(at, (size_t)(end - at), &fault))
        return ks_fail(error, KS_REFUSED,
                       "it is not an envelope of just \"schema\" and \"payload\"; the bytes look "
                       "like JSON: set source.%s to json",
                       is_key ? "key" : "value");
    return ks_fail(error, KS_REFUSED, "it is not valid JSON: %s, at byte %td%s", fault.why,
                   fault.at - part->p + 1,
                   at < end && *at == '{' ? "" : ks_guess_format(part, is_key));
}

enum ks_status ks_unwrap(struct ks_envelopes *envelopes, const struct ks_value *part, bool is_key,
                         struct ks_frame *out, struct ks_error *error)
{
    const struct ks_wrapping *wrapping = NULL;
    for (size_t i = 0; !wrapping && i < KS_RECENT_ENVELOPES; i++)
        if (is_wrapped_in(&envelopes->recent[i], part))
            wrapping = &envelopes->recent[i];
    if (!wrapping) {
        struct ks_json_envelope envelope;
        if (!ks_json_envelope_split(part, &envelope))
            return refuse(part, is_key, error);
        wrapping = remember(envelopes, part, &envelope);
    }
    out->schema = wrapping->schema;
    out->body = (struct ks_value){.p = part->p + wrapping->before,
                                  .size = part->size - ks_buffer_size(&wrapping->text)};
    return KS_OK;
}

void ks_envelopes_free(struct ks_envelopes *envelopes)
{
    for (size_t i = 0; i < KS_RECENT_ENVELOPES; i++)
        ks_buffer_free(&envelopes->recent[i].text);
    ks_arena_free(&envelopes->arena);
    *envelopes = (struct ks_envelopes){0};
}
