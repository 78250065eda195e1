/* A part is unframed as the pipeline would, and then becomes JSON: by being JSON already, or
 * through a view, which is compiled for the record's schemas. What cannot be decoded is shown as
 * text or in hexadecimal, unless it could hold a hidden field. All JSON passes redact.c. */
#include "runtime/triage/viewer.h"

#include <ctype.h>
#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/codecs/binary.h"
#include "runtime/codecs/json_scan.h"
#include "runtime/codecs/quote.h"
#include "runtime/codecs/utf8.h"
#include "runtime/formats/shown.h"
#include "runtime/triage/redact.h"

/* The key or the value of the record at hand. */
struct part {
    bool is_key;
    struct ks_value bytes;
    struct ks_frame frame;
    const char *refusal; /* of its framing */
};

static const char *root_of(const struct part *part)
{
    return part->is_key ? "$key" : "$value";
}

void ks_viewer_open(struct ks_viewer *viewer, const struct ks_run *run)
{
    struct ks_registry *registry = ks_registry_open(run->settings);
    *viewer = (struct ks_viewer){.run = run,
                                 .registry = registry,
                                 .keys = ks_framing_open(run->settings, true, registry),
                                 .values = ks_framing_open(run->settings, false, registry)};
    const struct ks_stream *first = run->host->program->streams[0];
    ks_framing_use_file(viewer->keys, first ? first->keys->schema : NULL, run->first_ids);
    ks_framing_use_file(viewer->values, first ? first->values->schema : NULL, run->first_ids);
}

void ks_viewer_close(struct ks_viewer *viewer)
{
    ks_each(compiled, &viewer->compiled)
        (*compiled)->release(*compiled);
    ks_each(cache, &viewer->caches)
        ks_schema_cache_clear(*cache);
    ks_framing_close(viewer->keys);
    ks_framing_close(viewer->values);
    ks_registry_close(viewer->registry);
    ks_arena_free(&viewer->arena);
}

/* Views. */

static enum ks_status compile_view(struct ks_viewer *viewer, const struct ks_request *request,
                                   const struct ks_stream **view, struct ks_error *error)
{
    const struct ks_host *host = viewer->run->host;
    struct ks_buffer diagnostics = {0};
    struct ks_compiled *compiled = host->specialise(host, request, &diagnostics);
    if (compiled)
        *view = (*ks_push(&viewer->arena, &viewer->compiled, compiled))->stream;
    else
        ks_fail(error, KS_FAULT, "cannot compile the code that shows a letter: %s",
                ks_buffer_text(&diagnostics));
    ks_buffer_free(&diagnostics);
    return compiled ? KS_OK : KS_FAULT;
}

static enum ks_status find_view(struct ks_viewer *viewer, const char *topic,
                                const struct ks_schema *key, const struct ks_schema *value,
                                const struct ks_stream **view, struct ks_error *error)
{
    const struct ks_run *run = viewer->run;
    if ((*view = run->host->view))
        return KS_OK;
    struct ks_buffer name = {0};
    ks_printf(&name, "%s %s %s", topic, key ? key->fingerprint : "",
              value ? value->fingerprint : "");
    enum ks_status status = KS_OK;
    if (!(*view = ks_map_find(&viewer->views, ks_buffer_text(&name)))) {
        struct ks_request request = {ks_map_find(&run->streams.by_topic, topic), key, value,
                                     .is_view = true};
        status = compile_view(viewer, &request, view, error);
        ks_map_set(&viewer->views, &viewer->arena, ks_buffer_text(&name), *view);
    }
    ks_buffer_free(&name);
    return status;
}

enum ks_status ks_viewer_of_topic(struct ks_viewer *viewer, const char *topic,
                                  const struct ks_stream **view, struct ks_error *error)
{
    return find_view(viewer, topic, NULL, NULL, view, error);
}

/* Framing. */

static struct ks_schema_cache *cache_of(struct ks_viewer *viewer, const char *topic, bool is_key)
{
    struct ks_arena *arena = &viewer->arena;
    struct ks_schema_cache *cache = ks_map_find(&viewer->topics[is_key], topic);
    if (cache)
        return cache;
    cache = ks_new(arena, struct ks_schema_cache);
    *cache = (struct ks_schema_cache){.topic = ks_strdup(arena, topic), .arena = arena};
    ks_map_set(&viewer->topics[is_key], arena, topic, cache);
    return *ks_push(arena, &viewer->caches, cache);
}

static enum ks_status unframe(struct ks_viewer *viewer, const struct ks_message *record,
                              struct part *part, struct ks_arena *arena, struct ks_error *error)
{
    part->frame.body = part->bytes;
    if (part->bytes.null)
        return KS_OK;
    struct ks_framing *framing = part->is_key ? viewer->keys : viewer->values;
    ks_framing_use_cache(framing, cache_of(viewer, record->topic, part->is_key));
    enum ks_status status = ks_unframe(framing, record, &part->frame, error);
    if (status == KS_REFUSED) {
        part->refusal = ks_strdup(arena, error->text);
        part->frame = (struct ks_frame){.body = part->bytes};
        return KS_OK;
    }
    const struct ks_stream *first = viewer->run->host->program->streams[0];
    if (!part->frame.schema && first && !part->frame.body.null)
        part->frame.schema = part->is_key ? first->keys->schema : first->values->schema;
    return status;
}

/* Showing. */

static bool is_text(struct ks_value bytes)
{
    for (size_t i = 0; i < bytes.size; i++)
        if (bytes.p[i] < ' ' && !isspace(bytes.p[i]))
            return false;
    return ks_utf8_valid(bytes.p, bytes.size);
}

static bool is_json(struct ks_value text)
{
    return text.size && ks_json_validate(text.p, text.size, &(struct ks_json_fault){0});
}

static struct ks_value value_of(const struct ks_buffer *buffer)
{
    return (struct ks_value){.p = buffer->start, .size = ks_buffer_size(buffer)};
}

static struct ks_shown_part show_json(const struct ks_stream *view, const char *root,
                                      struct ks_value json, struct ks_arena *arena)
{
    struct ks_buffer out = {0};
    ks_redact(view->secrets, root, json, &out);
    return (struct ks_shown_part){.text = ks_buffer_finish(&out, arena)};
}

static struct ks_shown_part show_bytes(const struct ks_stream *view, const struct part *part,
                                       struct ks_value bytes, const char *note,
                                       struct ks_arena *arena)
{
    struct ks_shown_part shown = {.text = "\"" KS_HIDDEN "\""};
    struct ks_buffer text = {0};
    if (is_text(bytes)) {
        ks_json_quote(&text, bytes.p, bytes.size);
        shown = show_json(view, root_of(part), value_of(&text), arena);
    } else if (!ks_may_hold_secret(view->secrets, root_of(part))) {
        ks_hex_encode(&text, bytes.p, bytes.size);
        shown = (struct ks_shown_part){.text = ks_buffer_finish(&text, arena), .is_hex = true};
    }
    ks_buffer_free(&text);
    shown.note = note;
    return shown;
}

/* Returns NULL, or why there is no JSON. */
static const char *run_view(const struct ks_viewer *viewer, const struct ks_stream *view,
                            const struct part *part, struct ks_record *rec, struct ks_value *json)
{
    static const char misfit[] = "it does not fit its schema";
    const char *fingerprint = part->frame.schema->fingerprint;
    for (const struct ks_key_version *key = view->keys; part->is_key && key->schema; key++)
        if (strcmp(key->schema->fingerprint, fingerprint) == 0)
            return key->read(rec, json) ? NULL : misfit;
    for (const struct ks_value_version *value = view->values; !part->is_key && value->schema;
         value++) {
        if (strcmp(value->schema->fingerprint, fingerprint) != 0)
            continue;
        bool fits = value->run(rec);
        *json = rec->value;
        return fits ? NULL : misfit;
    }
    return viewer->run->host->view ? "its schema is newer than this frozen binary"
                                   : "kspec cannot read its schema";
}

static struct ks_shown_part show_part(const struct ks_viewer *viewer, const struct ks_stream *view,
                                      const struct part *part, struct ks_arena *arena)
{
    struct ks_value json = part->frame.body;
    const char *note = part->refusal;
    if (!note && !json.null && !part->frame.schema)
        note = "no schema is known for it";
    if (note)
        return show_bytes(view, part, part->bytes, note, arena);
    if (json.null)
        return (struct ks_shown_part){.text = "null"};

    enum ks_shown way = ks_shown_as(part->frame.schema->format);
    if (way == KS_SHOWN_AS_IS)
        return show_bytes(view, part, json, NULL, arena);
    if (way == KS_SHOWN_AS_JSON) {
        const ks_u8 *start = ks_json_skip_preamble(json.p, json.p + json.size);
        json = (struct ks_value){.p = start, .size = json.size - (size_t)(start - json.p)};
    } else {
        struct ks_record rec = {.key = json, .value = json, .scratch = arena};
        note = run_view(viewer, view, part, &rec, &json);
        ks_buffer_free(&rec.text);
    }
    if (!note && json.null)
        return (struct ks_shown_part){.text = "null"};
    if (!note && is_json(json))
        return show_json(view, root_of(part), json, arena);
    return show_bytes(view, part, part->bytes, note ? note : "it is not JSON", arena);
}

/* An object, in which a value that is not text is a string such as "0x00ff". */
static struct ks_shown_part show_headers(const struct ks_stream *view,
                                         const struct ks_message *record, struct ks_arena *arena)
{
    struct ks_buffer json = {0};
    ks_putc(&json, '{');
    ks_each(header, &record->headers) {
        ks_puts(&json, header == record->headers.items ? "" : ",");
        ks_json_quote(&json, header->name, strlen(header->name));
        ks_putc(&json, ':');
        if (header->value.null) {
            ks_puts(&json, "null");
        } else if (is_text(header->value)) {
            ks_json_quote(&json, header->value.p, header->value.size);
        } else {
            ks_puts(&json, "\"0x");
            ks_hex_encode(&json, header->value.p, header->value.size);
            ks_putc(&json, '"');
        }
    }
    ks_putc(&json, '}');
    struct ks_shown_part shown = {.text = "{}"};
    if (record->headers.count)
        shown = show_json(view, "$headers", value_of(&json), arena);
    ks_buffer_free(&json);
    return shown;
}

enum ks_status ks_viewer_show(struct ks_viewer *viewer, const struct ks_message *record,
                              struct ks_arena *arena, struct ks_shown_record *out,
                              struct ks_error *error)
{
    struct part key = {.is_key = true, .bytes = record->key}, value = {.bytes = record->value};
    const struct ks_stream *view;
    KS_TRY(unframe(viewer, record, &key, arena, error));
    KS_TRY(unframe(viewer, record, &value, arena, error));
    KS_TRY(find_view(viewer, record->topic, key.frame.schema, value.frame.schema, &view, error));
    out->key = show_part(viewer, view, &key, arena);
    out->value = show_part(viewer, view, &value, arena);
    out->headers = show_headers(view, record, arena);
    return KS_OK;
}
