/* The Kafka target: a record becomes a message, and a removal a tombstone. A topic is a table whose
 * columns are the encodings that its writes use. */
#include <string.h>

#include "compiler/expr/cast.h"
#include "compiler/plan/lowering.h"
#include "compiler/plan/unchanged.h"
#include "compiler/schema/extent.h"
#include "compiler/targets/kafka/avro.h"
#include "compiler/targets/kafka/framed_key.h"
#include "compiler/targets/kafka/options.h"
#include "runtime/base/buffer.h"
#include "runtime/registry/signs.h"
#include "runtime/targets/kafka/row.h"

_Static_assert((int)ENCODING_AVRO == KS_KAFKA_AVRO && (int)ENCODING_JSON == KS_KAFKA_JSON &&
                   (int)ENCODING_STRING == KS_KAFKA_STRING && (int)ENCODING_BYTES == KS_KAFKA_BYTES,
               "an encoding is its own wire");

static void *prepare(struct compilation *c, const struct plan *plan)
{
    struct text record = plan->spec->sink.record;
    if (record.value && !avro_is_name(record.value, true))
        diag_error(c, record.node->span, DIAG_AVRO_NAME, "an Avro record cannot be named \"%s\"",
                   record.value)
            ->help = "a name has letters, digits and \"_\", with dots after its namespace";
    return NULL;
}

static void add_cell(struct compilation *c, struct write *write, const char *name, int wire,
                     const char *schema, const struct expr *value)
{
    struct table *table = write->table;
    const char *key = ks_format(&c->arena, "%d %zu %s%s", wire, strlen(name), name, schema);
    struct column *column = ks_map_find(&table->column_names, key);
    if (!column) {
        column = ks_new(&c->arena, struct column);
        *column = (struct column){
            .name = name, .sql_type = schema, .wire = wire, .index = (short)table->columns.count};
        ks_map_set(&table->column_names, &c->arena, key, column);
        ks_push(&c->arena, &table->columns, column);
    }
    ks_push(&c->arena, &write->cells, {.column = column, .value = value});
}

static const char *record_name(const struct lowering *l, const struct expr *value, bool is_key)
{
    const struct versions *keys = &l->stream->keys;
    const char *name = is_key ? NULL : l->plan->spec->sink.record.value;
    if (!name)
        name = value->type->name;
    if (!name && value == l->key && keys->count)
        name = keys->items[keys->count - 1].type->name;
    return name ? name : is_key ? "Key" : "Value";
}

static void add_part(struct lowering *l, struct write *write, const char *part, int wire,
                     const struct expr *value)
{
    struct compilation *c = l->c;
    struct span span = spec_span(l->plan->spec, ks_format(&c->arena, "sink.%s", part));
    const char *schema = "";
    if (value->kind == EXPR_NULL || value->type->kind == TYPE_ERROR) {
        wire = KS_KAFKA_BYTES;
    } else if (wire == KS_KAFKA_JSON) {
        value = expr_json(c, value);
    } else if (wire != KS_KAFKA_AVRO) {
        value =
            cast_to(c, value, type_of(wire == KS_KAFKA_STRING ? TYPE_STRING : TYPE_BYTES), span);
    } else if (value->type->kind == TYPE_JSON) {
        diag_error(c, span, DIAG_AVRO_UNDERIVABLE,
                   "an Avro schema needs types, and this JSON has none")
            ->help = "declare them in the source, as in `{format: json, fields: {id: int64}}`";
    } else if (extent_check(c, value->type, EXTENT_OF_ALL, span, "the Avro schema")) {
        const char *name = record_name(l, value, strcmp(part, "key") == 0);
        schema = avro_schema_of(c, expr_present(c, value), name, span);
    }
    add_cell(c, write, part, wire, schema, value);
}

static bool keeps_key(const struct lowering *l, const struct record *record)
{
    struct number encoding = l->plan->spec->sink.key;
    return record->key == l->key && (!encoding.node || encoding.value == ENCODING_BYTES);
}

static void add_key(struct lowering *l, struct write *write, const struct record *record)
{
    struct number encoding = l->plan->spec->sink.key;
    if (keeps_key(l, record)) {
        framed_key_check(l->c, l->plan->spec);
        /* The cell says only whether the bytes have to be looked at. */
        add_cell(l->c, write, "key", KS_KAFKA_KEPT, "",
                 expr_boolean(l->c, framed_key_is_possible(l->plan->spec)));
        return;
    }
    if (!encoding.node)
        diag_error(l->c, spec_span(l->plan->spec, "sink"), DIAG_MISSING_OPTION,
                   "a transform changes the key, so its bytes cannot be kept")
            ->help = "say how it is written, as in `key: string`; or avro, json or bytes";
    add_part(l, write, "key", encoding.node ? (int)encoding.value : KS_KAFKA_JSON, record->key);
}

static void drop_header(struct compilation *c, struct write *write, const char *name)
{
    add_cell(c, write, name, KS_KAFKA_DROPPED, "", expr_null(c, type_of(TYPE_NULL)));
}

static bool is_dropped_later(const struct fields *edits, const struct field *edit)
{
    for (const struct field *later = edit + 1; later < edits->items + edits->count; later++)
        if (!later->value && strcmp(later->name, edit->name) == 0)
            return true;
    return false;
}

static void drop_framing_headers(struct lowering *l, struct write *write, bool is_key)
{
    const char *const *names = ks_framing_headers(is_key);
    if (!spec_has_framing(l->plan->spec, FRAMING_APICURIO))
        drop_header(l->c, write, names[KS_CONFLUENT_ID]);
    else
        for (; *names; names++)
            drop_header(l->c, write, *names);
}

/* A header with the input's schema id would mislead whoever reads a part that is encoded anew. */
static void add_headers(struct lowering *l, struct write *write, const struct record *record)
{
    if (!keeps_key(l, record))
        drop_framing_headers(l, write, true);
    if (strcmp(l->plan->spec->source.value.format.value, "bytes") != 0)
        drop_framing_headers(l, write, false);
    ks_each(edit, &record->header_edits) {
        if (!edit->value)
            drop_header(l->c, write, edit->name);
        else if (!is_dropped_later(&record->header_edits, edit))
            add_cell(l->c, write, edit->name, KS_KAFKA_BYTES, "", edit->value);
    }
}

static bool takes_key_from_value(const struct lowering *l)
{
    ks_each(transform, &l->transforms)
        if (transform->kind == &value_to_key_transform)
            return true;
    return false;
}

static const struct step *lower(struct lowering *l, const struct record *record)
{
    struct compilation *c = l->c;
    const struct step *unwritten = lower_unwritten(l, record);
    if (unwritten)
        return unwritten;
    if (record->is_truncate)
        return step_refuse(c, "op", "a topic cannot be truncated");
    if (record->is_tombstone && record->key == l->key && takes_key_from_value(l))
        return step_refuse(c, "$key",
                           "a tombstone has no value for value_to_key; set `tombstones: skip`");

    struct write *write = write_new(l, record->is_removal ? KS_DELETE : KS_INSERT, record->topic);
    add_cell(c, write, "timestamp", KS_KAFKA_KEPT, "", record->timestamp);
    add_key(l, write, record);
    add_part(l, write, "value", (int)l->plan->spec->sink.value.value,
             record->is_removal ? expr_null(c, type_of(TYPE_NULL)) : record->value);
    add_headers(l, write, record);
    return keep_unchanged(c, record, write, false, step_write(c, write));
}

static bool is_read(const struct spec *spec, const struct table *table)
{
    ks_each(topic, &spec->source.topics)
        if (strcmp(topic->value, table->name) == 0)
            return true;
    return table->fixed_topic && strcmp(table->name, "${topic}") == 0;
}

static void finish(struct compilation *c, struct plan *plan)
{
    const struct spec *spec = plan->spec;
    ks_each(table, &plan->tables)
        if (!spec->sink.brokers.value && is_read(spec, *table))
            diag_error(c, spec_span(spec, "sink.topic"), DIAG_TOPIC_LOOP,
                       "records would go to a topic that this spec reads, again and again")
                ->help = "name another in sink.topic, with INSERT INTO, or with a router";
}

static void emit_avro(struct emitter *e, const struct expr *value)
{
    if (value->type->nullable) {
        const char *name = emit_value(e, value);
        emit_open(e, "if (%s.null)", name);
        emit_line(e, "ks_kafka_bytes(rec, &%s);", name);
        emit_else(e, "else");
    }
    const char *start = c_local(e, "body");
    emit_line(e, "ks_size %s = ks_kafka_avro_begin(rec);", start);
    avro_emit_body(e, expr_present(e->c, value));
    emit_line(e, "ks_kafka_avro_end(rec, %s);", start);
    if (value->type->nullable)
        emit_close(e);
}

static void emit_part(struct emitter *e, const struct cell *cell)
{
    if (cell->column->wire == KS_KAFKA_KEPT && expr_is_true(cell->value))
        emit_step(e, KS_STAGE_WRITE, "$key", "ks_kafka_key_is_plain(rec)");
    if (cell->column->wire == KS_KAFKA_KEPT)
        emit_line(e, "ks_kafka_keep_key(rec);");
    else if (cell->column->wire == KS_KAFKA_AVRO)
        emit_avro(e, cell->value);
    else if (cell->column->wire == KS_KAFKA_BYTES)
        emit_line(e, "ks_kafka_bytes(rec, &%s);", emit_value(e, cell->value));
    else
        emit_step(e, KS_STAGE_WRITE, expr_origin(cell->value), "ks_kafka_string(rec, &%s)",
                  emit_value(e, cell->value));
}

static void emit_headers(struct emitter *e, const struct cell *first, const struct cell *end)
{
    struct ks_buffer names = {0};
    for (const struct cell *cell = first; cell < end; cell++)
        if (cell->column->wire == KS_KAFKA_DROPPED)
            ks_printf(&names, "%s, ", c_string(e, cell->column->name));
    const char *dropped = c_local(e, "dropped");
    emit_line(e, "static const char *const %s[] = {%s0};", dropped,
              ks_buffer_finish(&names, &e->c->arena));
    emit_line(e, "ks_kafka_keep_headers(rec, %s);", dropped);
    for (const struct cell *cell = first; cell < end; cell++)
        if (cell->column->wire != KS_KAFKA_DROPPED)
            emit_line(e, "ks_kafka_header(rec, %s, &%s);", c_string(e, cell->column->name),
                      emit_value(e, cell->value));
}

static void emit_row(struct emitter *e, const struct write *write)
{
    const struct cell *cells = write->cells.items;
    emit_line(e, "ks_kafka_timestamp(rec, &%s);", emit_value(e, cells[KS_KAFKA_TIMESTAMP].value));
    emit_part(e, &cells[KS_KAFKA_KEY]);
    emit_part(e, &cells[KS_KAFKA_VALUE]);
    emit_headers(e, &cells[KS_KAFKA_HEADERS], cells + write->cells.count);
}

static bool stores_only_fields(const struct spec_sink *sink)
{
    return sink->value.value == ENCODING_AVRO;
}

static const char *cell_label(struct compilation *c, const struct write *write, size_t index)
{
    const char *name = write->cells.items[index].column->name;
    return index < KS_KAFKA_HEADERS ? ks_format(&c->arena, "the message's %s", name)
                                    : ks_format(&c->arena, "header \"%s\"", name);
}

const struct target kafka_target = {
    .name = "kafka",
    .sink = "ks_kafka_sink",
    .takes = TAKES_TOPICS | TAKES_DELIVERY,
    .check_options = kafka_check_options,
    .shows_every_write = true,
    .stores_only_fields = stores_only_fields,
    .key_start = KS_KAFKA_KEY,
    .key_count = 1,
    .forwards_record = true,
    .cell_label = cell_label,
    .emit_row = emit_row,
    .prepare = prepare,
    .lower = lower,
    .finish = finish,
    .tombstones = TOMBSTONES_DELETE,
};
