#include "compiler/transforms/debezium.h"

#include <string.h>

#include "compiler/expr/abridged.h"
#include "compiler/expr/cast.h"
#include "compiler/expr/lookup.h"

enum deletes {
    DELETES_DELETE,
    DELETES_REWRITE,
    DELETES_DROP
};
enum truncates {
    TRUNCATES_ERROR,
    TRUNCATES_SKIP,
    TRUNCATES_TRUNCATE
};

enum identity {
    IDENTITY_ANY,
    IDENTITY_FULL
};

struct options {
    struct number deletes, truncates, replica_identity;
    struct texts add_fields;
    struct text placeholder;
};

static const struct option option_table[] = {
    {OPTION(options, deletes, CHOICE, "whether a delete removes the row, marks it, or is ignored"),
     .fallback = "delete", OPTION_CHOICES("delete", "rewrite", "drop")},
    {OPTION(options, truncates, CHOICE, "what a truncate does"), .fallback = "error",
     OPTION_CHOICES("error", "skip", "truncate")},
    {OPTION(options, add_fields, TEXTS, "fields of the event to add, such as op or source.ts_ms"),
     .flags = OPTION_COMMAS},
    {OPTION(options, placeholder, TEXT, "the source's unavailable.value.placeholder"),
     .fallback = "__debezium_unavailable_value"},
    {OPTION(options, replica_identity, CHOICE, "with full, an update without `before` is bad"),
     .fallback = "any", OPTION_CHOICES("any", "full")},
    {0},
};

const struct transform_kind debezium_transform = {
    .name = "debezium",
    .help = "unwraps a change event",
    .options = option_table,
    .size = sizeof(struct options),
};

struct event {
    struct compilation *c;
    const struct options *options;
    struct span span;
    const struct record *record;
    const struct expr *op;
    struct changes changes;
};

/* As Debezium reads it, a bare name is the envelope's, the transaction's, or else the source's. */
static const char *home_of(const struct event *event, const char *name)
{
    if (type_member_index(event->record->value->type, name) >= 0)
        return NULL;
    bool of_transaction = strcmp(name, "id") == 0 || strcmp(name, "total_order") == 0 ||
                          strcmp(name, "data_collection_order") == 0;
    return of_transaction ? "transaction" : "source";
}

/* An entry is `name` or `struct.name`, optionally with `:new_name`. */
static void add_field(const struct event *event, struct fields *fields, const char *entry,
                      struct span span)
{
    struct compilation *c = event->c;
    char *path = ks_strndup(&c->arena, entry, strcspn(entry, ":"));
    const char *new_name = entry[strlen(path)] ? entry + strlen(path) + 1 : NULL;
    char *dot = strchr(path, '.');
    const char *name = dot ? dot + 1 : path;
    const char *home =
        dot ? ks_strndup(&c->arena, path, (size_t)(dot - path)) : home_of(event, name);

    const struct expr *value = event->record->value;
    value = home ? lookup_field(c, value, home, span) : value;
    value = value ? lookup_field(c, value, name, span) : NULL;
    if (!new_name)
        new_name = dot ? ks_format(&c->arena, "%s_%s", home, name) : name;
    if (value)
        ks_push(&c->arena, fields, {ks_format(&c->arena, "__%s", new_name), value});
}

static struct record unwrapped(const struct event *event, const struct expr *image,
                               struct fields fields, bool deleted)
{
    struct compilation *c = event->c;
    struct record record = *event->record;
    ks_each(entry, &event->options->add_fields)
        add_field(event, &fields, entry->value, entry->node->span);
    if (event->options->deletes.value == DELETES_REWRITE)
        ks_push(&c->arena, &fields, {"__deleted", expr_string(c, deleted ? "true" : "false")});
    record.value =
        abridged_from(c, expr_struct(c, expr_present(c, image), &fields), image, event->span);
    return record;
}

static void note_placeholders(const struct event *event, const struct expr *image,
                              struct record *record)
{
    struct compilation *c = event->c;
    struct slot *slot = expr_unguarded(image)->slot;
    for (int i = 0; slot && i < (int)image->type->members->count; i++) {
        struct slot *field = slot_member(c, slot, i);
        const struct expr *condition =
            debezium_is_unavailable(c, field, event->options->placeholder.value);
        if (condition)
            ks_push(&c->arena, &record->unavailable, {field, condition});
    }
}

static const struct expr *op_is(const struct event *event, const char *letters)
{
    struct compilation *c = event->c;
    return expr_call_on_null(c, event->span, type_of(TYPE_BOOLEAN), "ks_is_letter", event->op,
                             expr_string(c, letters));
}

static void add(struct event *event, struct change change)
{
    ks_push(&event->c->arena, &event->changes, change);
}

/* Adds the events of those kinds as the row that `before` or `after` shows. */
static void add_image(struct event *event, const char *letters, const char *name, bool is_removal)
{
    struct compilation *c = event->c;
    const struct expr *condition = op_is(event, letters);
    const struct expr *image = expr_field(c, event->record->value, name);
    bool is_row = image && image->type->kind == TYPE_STRUCT;
    const struct expr *is_missing = is_row ? expr_is_null(c, image) : expr_boolean(c, true);
    add(event, (struct change){
                   .condition = expr_if(c, condition, is_missing, expr_boolean(c, false)),
                   .field = name,
                   .refusal = "the change event has no row here; check the source table's primary "
                              "key and REPLICA IDENTITY",
               });
    if (!is_row && image && image->type->open)
        diag_help(c,
                  diag_error(c, event->span, DIAG_NO_COLUMNS,
                             "schemaless JSON does not say which fields `%s` has", name),
                  "name them in `fields`, as in `%s.id: int64`", name);
    if (!is_row)
        return;

    struct record record =
        unwrapped(event, image, expr_members(c, image), strcmp(name, "before") == 0);
    note_placeholders(event, image, &record);
    record.is_removal = is_removal;
    record.doubtful = is_removal ? expr_unguarded(image)->slot : NULL;
    add(event, (struct change){.condition = condition, .record = record});
}

static void add_deletes(struct event *event)
{
    enum deletes deletes = (enum deletes)event->options->deletes.value;
    if (deletes == DELETES_DROP)
        add(event, (struct change){.condition = op_is(event, "d"), .dropped = true});
    else
        add_image(event, "d", "before", deletes == DELETES_DELETE);
}

/* It has no row, but routes and filters read the added fields, under their usual names. */
static struct record truncate_record(const struct event *event)
{
    struct compilation *c = event->c;
    const struct expr *image = expr_field(c, event->record->value, "after");
    struct record record = unwrapped(event, image, expr_lifted_members(c, image), true);
    record.is_removal = record.is_truncate = true;
    record.doubtful = expr_unguarded(image)->slot;
    return record;
}

static void add_truncates(struct event *event)
{
    enum truncates truncates = (enum truncates)event->options->truncates.value;
    struct change change = {.condition = op_is(event, "t"),
                            .record = truncate_record(event),
                            .dropped = truncates == TRUNCATES_SKIP,
                            .field = "op"};
    if (truncates == TRUNCATES_ERROR)
        change.refusal = "the source table was truncated; set `debezium: {truncates: truncate}` to "
                         "follow it, or `skip` to keep the rows";
    add(event, change);
}

static bool is_from_postgres(const struct event *event)
{
    const struct expr *source = expr_field(event->c, event->record->value, "source");
    return source && type_is_called(source->type->name, "postgresql.Source");
}

/* Such a NULL cannot be told from one that the update set, and would overwrite the value. */
static void warn_of_hidden_values(const struct event *event)
{
    struct compilation *c = event->c;
    struct slot *after = expr_unguarded(expr_field(c, event->record->value, "after"))->slot;
    struct ks_strings names = {0};

    for (int i = 0; after && after->type->members && i < (int)after->type->members->count; i++)
        if (debezium_lacks_placeholder(c, slot_member(c, after, i)))
            ks_push(&c->arena, &names, after->type->members->items[i].name);
    if (names.count)
        diag_warning(c, event->span, DIAG_UNCHANGED_AS_NULL,
                     "Debezium sends NULL where an update leaves a large value unchanged in %s",
                     ks_join(&c->arena, &names, ", "))
            ->help = "give the source table REPLICA IDENTITY FULL, and say so with "
                     "`debezium: {replica_identity: full}`";
}

static void check_identity(struct event *event)
{
    struct compilation *c = event->c;
    if (event->options->replica_identity.value != IDENTITY_FULL) {
        if (is_from_postgres(event))
            warn_of_hidden_values(event);
        return;
    }
    const struct expr *before = expr_field(c, event->record->value, "before");
    const struct expr *is_missing = before ? expr_is_null(c, before) : expr_boolean(c, true);
    add(event, (struct change){
                   .condition = expr_if(c, op_is(event, "u"), is_missing, expr_boolean(c, false)),
                   .field = "before",
                   .refusal = "the update has no old row, so its table lacks REPLICA IDENTITY FULL",
               });
}

static const struct expr *op_of(struct compilation *c, const struct expr *value, struct span span)
{
    bool is_envelope =
        value->type->kind == TYPE_STRUCT && type_member_index(value->type, "after") >= 0;
    const struct expr *op = is_envelope ? expr_field(c, value, "op") : NULL;
    return op ? cast_try(c, op, type_of(TYPE_STRING), span) : NULL;
}

struct changes debezium_changes(struct compilation *c, const struct transform *transform,
                                const struct record *record)
{
    struct event event = {
        .c = c, .options = transform->options, .span = transform->span, .record = record};

    /* It follows a delete, which has done its work already. */
    if (record->is_tombstone) {
        add(&event, (struct change){.record = *record, .dropped = true});
        return event.changes;
    }
    event.op = op_of(c, record->value, event.span);
    if (!event.op)
        return event.changes;

    check_identity(&event);
    add_image(&event, "cru", "after", false);
    add_deletes(&event);
    add_truncates(&event);
    add(&event, (struct change){.condition = op_is(&event, "m"), .dropped = true});
    add(&event, (struct change){.field = "op", .refusal = "it is none of c, r, u, d, t and m"});
    return event.changes;
}
