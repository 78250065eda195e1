/* MongoDB's connector sends a document as a string of Extended JSON, whatever the envelope's format
 * is. That string gets a slot of its own, which reads as schemaless JSON does, with the types of
 * source.value.fields. The record's key has the document's _id in the same way, as `id`. A delete
 * has nothing else, unless the source keeps pre-images, so it goes as a tombstone does. */
#include "compiler/plan/documents.h"

#include "compiler/expr/cast.h"
#include "compiler/formats/json/json.h"

static bool has_text_row(const struct type *type)
{
    if (!debezium_is_envelope(type))
        return false;
    const struct type *after = type->members->items[type_member_index(type, "after")].type;
    return !type->open && (after->stored ? after->stored : after)->kind == TYPE_STRING;
}

bool documents_expected(struct lowering *l, const struct stream *stream)
{
    const struct spec_part *part = &l->plan->spec->source.value;
    const struct debezium *options = l->transforms.items->options;
    bool has_schemas = format_find(part->format.value)->home != SCHEMA_OPTIONAL;
    ks_each(version, &stream->values) {
        if (has_text_row(version->type))
            return true;
        if (has_schemas && part->fields.count)
            diag_help(l->c,
                      diag_error(l->c, part->fields.items[0].name.node->span, DIAG_OPTION_CONFLICT,
                                 "the format %s takes fields only for MongoDB's documents",
                                 part->format.value),
                      "remove fields; to change a type, use the cast transform");
    }
    return options->documents.value || (has_schemas && part->fields.count);
}

static const struct type *document_type(struct lowering *l)
{
    const struct type *type = json_type_of_fields(l->c, &l->plan->spec->source.value.fields);
    for (size_t i = 0; type->members && i < type->members->count; i++) {
        struct member *member = &type->members->items[i];
        struct type *own = type_copy(l->c, member->type);
        own->says_instant = own->kind == TYPE_TIMESTAMP; /* as each of BSON's dates is */
        member->type = own;
    }
    return type_nullable(l->c, type, true);
}

const struct expr *documents_key(struct lowering *l, const struct expr *key)
{
    struct compilation *c = l->c;
    struct span span = spec_span(l->plan->spec, "source.key");
    const struct expr *id = key->type->kind == TYPE_JSON     ? key_json_part(c, key, "id", false)
                            : key->type->kind == TYPE_STRUCT ? expr_field(c, key, "id")
                                                             : NULL;
    if (!id || !l->plan->target->has_tables)
        return key;

    const struct type *document = document_type(l), *type = type_of(TYPE_STRING);
    int index = document->members ? type_member_index(document, "_id") : -1;
    if (index >= 0 && type_is_scalar(document->members->items[index].type))
        type = document->members->items[index].type;
    id = expr_call(c, span, &type_untyped, "ks_plain_document",
                   cast_to(c, id, type_of(TYPE_STRING), span));
    struct fields fields = {0};
    ks_push(&c->arena, &fields, {"id", cast_to(c, id, type, span)});
    return expr_struct(c, key, &fields);
}

/* Without a schema, the value's own members are those of `fields`, and say nothing of it. */
static struct slot *text_member(struct compilation *c, struct slot *envelope, const char *name)
{
    int index = envelope->type->members ? type_member_index(envelope->type, name) : -1;
    if (index < 0 && !envelope->type->open)
        return NULL;
    struct slot *slot =
        index < 0 ? slot_undeclared(c, envelope, name) : slot_member(c, envelope, index);
    if (envelope->type->open) {
        slot->logical = slot->type = type_nullable(c, type_of(TYPE_STRING), true);
        slot->value = NULL;
    }
    return slot->type->kind == TYPE_STRING ? slot : NULL;
}

static void check_fields(struct compilation *c, const struct spec *spec)
{
    const struct pairs *fields = &spec->source.value.fields;
    if (!fields->count && !spec->sink.payload.value)
        diag_error(c, spec_span(spec, "source.value"), DIAG_NO_COLUMNS,
                   "MongoDB's events do not say which fields a document has")
            ->help = "name them under source.value, as in `fields: {name: string}`\n"
                     "or store the document with `payload: true`";
    ks_each(field, fields)
        if (strcmp(field->name.value, "id") == 0 && spec->sink.keys_from.value == KEYS_FROM_KEY)
            diag_error(
                c, field->name.node->span, DIAG_COLUMN_CLASH,
                "the record's key has the document's _id as \"id\", which would replace this field")
                ->help = "declare `_id` too, and set `keys: _id` in place of `keys_from: key`";
}

bool documents_event(struct lowering *l, struct event *event, const struct record *record)
{
    struct compilation *c = l->c;
    struct slot *envelope = expr_unguarded(record->value)->slot;
    struct slot *op = envelope ? text_member(c, envelope, "op") : NULL;
    struct slot *after = op ? text_member(c, envelope, "after") : NULL;
    if (!after)
        return false;
    if (l->plan->target->has_tables)
        check_fields(c, l->plan->spec);

    envelope->is_probed = true;
    after->document = slot_root(c, &json_framed_decoder, document_type(l), after->path);
    after->document->parent = after;
    *event = event_of(c, l->transforms.items, record);
    event->op = expr_input(c, op);
    event->after = expr_input(c, after->document);
    event->is_document = true;
    event->is_whole = event->omits_as_null = false;
    return true;
}
