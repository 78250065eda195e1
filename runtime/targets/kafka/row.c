/* A row never leaves the process, so its numbers are as the machine has them. Each key, value and
 * header's value follows its size, which is -1 for null; a header's name ends with a NUL. */
#include "runtime/targets/kafka/row.h"

#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/codecs/utf8.h"
#include "runtime/registry/signs.h"
#include "runtime/source/source.h"

void ks_kafka_timestamp(struct ks_record *rec, const struct ks_value *millis)
{
    int64_t timestamp = millis->null ? -1 : millis->i;
    ks_put(&rec->out, &timestamp, sizeof timestamp);
}

void ks_kafka_bytes(struct ks_record *rec, const struct ks_value *bytes)
{
    int32_t size = bytes->null ? -1 : (int32_t)bytes->size;
    ks_put(&rec->out, &size, sizeof size);
    if (size > 0)
        ks_put(&rec->out, bytes->p, bytes->size);
}

int ks_kafka_string(struct ks_record *rec, const struct ks_value *text)
{
    ks_kafka_bytes(rec, text);
    return text->null || ks_utf8_check(rec, text);
}

void ks_kafka_keep_key(struct ks_record *rec)
{
    ks_kafka_bytes(rec, &rec->message->key);
}

int ks_kafka_key_is_plain(struct ks_record *rec)
{
    return !ks_may_have_schema_id(rec->message, true) ||
           ks_refuse(rec, "it seems to have a schema id, which sink.registry would take "
                          "for another schema: " KS_FRAMED_KEY_HELP);
}

ks_size ks_kafka_avro_begin(struct ks_record *rec)
{
    static const ks_u8 blank[sizeof(int32_t) + KS_KAFKA_PREFIX];
    ks_put(&rec->out, blank, sizeof blank);
    return ks_buffer_size(&rec->out) - KS_KAFKA_PREFIX;
}

void ks_kafka_avro_end(struct ks_record *rec, ks_size start)
{
    int32_t size = (int32_t)(ks_buffer_size(&rec->out) - start);
    memcpy(rec->out.start + start - sizeof size, &size, sizeof size);
}

void ks_kafka_header(struct ks_record *rec, const char *name, const struct ks_value *value)
{
    ks_put(&rec->out, name, strlen(name) + 1);
    ks_kafka_bytes(rec, value);
}

void ks_kafka_keep_headers(struct ks_record *rec, const char *const *dropped)
{
    ks_each(header, &rec->message->headers) {
        const char *const *name = dropped;
        while (*name && strcmp(*name, header->name) != 0)
            name++;
        if (!*name)
            ks_kafka_header(rec, header->name, &header->value);
    }
}

static struct ks_value take_bytes(struct ks_cursor *in)
{
    int32_t size;
    memcpy(&size, in->at, sizeof size);
    in->at += sizeof size;
    if (size < 0)
        return (struct ks_value){.null = KS_NULL};
    in->at += size;
    return (struct ks_value){.p = in->at - size, .size = (size_t)size};
}

struct ks_kafka_row ks_kafka_row(const ks_u8 *bytes, size_t size)
{
    struct ks_kafka_row row = {.headers = {bytes + sizeof row.timestamp, bytes + size}};
    memcpy(&row.timestamp, bytes, sizeof row.timestamp);
    row.key = take_bytes(&row.headers);
    row.value = take_bytes(&row.headers);
    return row;
}

bool ks_kafka_next_header(struct ks_kafka_row *row, struct ks_header *out)
{
    if (row->headers.at == row->headers.end)
        return false;
    out->name = (const char *)row->headers.at;
    row->headers.at += strlen(out->name) + 1;
    out->value = take_bytes(&row->headers);
    return true;
}
