/* Glue's framing: the byte 3, a byte for the compression, and the UUID of a schema's version. The
 * rank of a Protobuf message comes next, and is compressed with the body. */
#define ZLIB_CONST
#include <sys/param.h>
#include <zlib.h>

#include "runtime/base/buffer.h"
#include "runtime/base/try.h"
#include "runtime/codecs/binary.h"
#include "runtime/registry/frame.h"
#include "runtime/registry/glue/glue.h"

enum {
    MAGIC = 3,
    PLAIN = 0,
    ZLIB = 5,
    PREFIX = 2 + KS_UUID_SIZE,

    LEAST_ROOM = 4096,
    KEPT_ROOM = 1 << 20, /* what one large record may leave allocated */
};

/* Stops soon after the limit. Returns zlib's last word, which is Z_OK only then. */
static int inflate_into(struct ks_buffer *out, z_stream *stream)
{
    int code = Z_OK;
    while (code == Z_OK && ks_buffer_size(out) <= KS_MAX_PART_SIZE) {
        size_t size = ks_buffer_size(out);
        size_t room = MIN(MAX(size, LEAST_ROOM), KS_MAX_PART_SIZE + 1 - size);
        stream->next_out = ks_buffer_room(out, room);
        stream->avail_out = (uInt)room;
        code = inflate(stream, Z_FINISH);
        out->at = stream->next_out;
        if (code == Z_BUF_ERROR && stream->avail_out == 0)
            code = Z_OK;
    }
    return code;
}

static enum ks_status inflate_body(struct ks_buffer *out, struct ks_value *body,
                                   struct ks_error *error)
{
    if (ks_buffer_size(out) > KEPT_ROOM)
        ks_buffer_free(out);
    ks_buffer_truncate(out, 0);

    z_stream stream = {.next_in = body->p, .avail_in = (uInt)body->size};
    if (inflateInit(&stream) != Z_OK)
        return ks_fail(error, KS_FAULT, "zlib cannot start");
    int code = inflate_into(out, &stream);
    const char *why = code == Z_STREAM_END  ? "bytes follow its end"
                      : code == Z_BUF_ERROR ? "it is cut short"
                      : stream.msg          ? stream.msg
                                            : zError(code);
    inflateEnd(&stream);

    if (ks_buffer_size(out) > KS_MAX_PART_SIZE)
        return ks_fail(error, KS_REFUSED, "it inflates to more than %d MiB",
                       KS_MAX_PART_SIZE >> 20);
    if (code != Z_STREAM_END || stream.avail_in)
        return ks_fail(error, KS_REFUSED, "its zlib data is damaged: %s", why);
    *body = (struct ks_value){.p = out->start, .size = ks_buffer_size(out)};
    return KS_OK;
}

enum ks_status ks_glue_unframe(struct ks_lookup *lookup, const struct ks_message *message,
                               struct ks_schema_tag *tag, struct ks_error *error)
{
    const struct ks_value *part = lookup->is_key ? &message->key : &message->value;
    if (part->size < PREFIX || part->p[0] != MAGIC || (part->p[1] != PLAIN && part->p[1] != ZLIB))
        return ks_refuse_unframed(lookup, message, error);

    ks_tag_set_id(tag, MAGIC, part->p + 2, KS_UUID_SIZE);
    tag->body = ks_bytes_after(part, PREFIX);
    tag->is_prefix = part->p[1] == PLAIN;
    if (part->p[1] == ZLIB)
        KS_TRY(inflate_body(&lookup->inflated, &tag->body, error));
    if (lookup->is_protobuf)
        ks_tag_take_rank(tag, &tag->body);
    return KS_OK;
}

const char *ks_glue_id_text(struct ks_arena *arena, const struct ks_schema_tag *tag)
{
    char text[KS_UUID_TEXT];
    ks_print_uuid(text, tag->bytes + 1);
    return ks_strndup(arena, text, sizeof text);
}
