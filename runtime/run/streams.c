#include "runtime/run/streams.h"

#include "runtime/base/buffer.h"

static void put_text(struct ks_buffer *key, const char *text)
{
    ks_puts(key, text ? text : "");
    ks_putc(key, '\0');
}

static void share_output(struct ks_streams *streams, struct ks_map *seen,
                         const struct ks_output *output, struct ks_arena *arena)
{
    struct ks_buffer key = {0};
    put_text(&key, output->name);
    put_text(&key, output->schema);
    for (const struct ks_routing *step = output->routing; step && step->op; step++) {
        ks_printf(&key, "%d %d %d ", step->op, step->first, step->second);
        put_text(&key, step->text);
        put_text(&key, step->replacement);
    }
    if (!ks_map_get(seen, key.start, ks_buffer_size(&key))) {
        ks_map_put(seen, arena, key.start, ks_buffer_size(&key), output);
        ks_push(arena, &streams->shared_outputs, output);
    }
    ks_buffer_free(&key);
}

struct ks_streams ks_streams_index(const struct ks_program *program,
                                   const struct ks_strings *listed, struct ks_arena *arena)
{
    struct ks_streams streams = {0};
    struct ks_map seen = {0};
    for (const struct ks_stream *const *each = program->streams; *each; each++) {
        const struct ks_stream *stream = *each;
        bool is_listed = stream->topic >= 0 && (size_t)stream->topic < listed->count;
        const char *topic = is_listed ? listed->items[stream->topic] : stream->match;
        if (topic && !ks_map_find(&streams.by_topic, topic))
            ks_map_set(&streams.by_topic, arena, topic, stream);
        if (stream->topic < 0)
            for (const struct ks_output *output = stream->outputs; output && output->name; output++)
                share_output(&streams, &seen, output, arena);
    }
    return streams;
}
