#include "compiler/transforms/debezium.h"

#include <string.h>

#include "compiler/expr/abridged.h"
#include "compiler/expr/cast.h"
#include "compiler/expr/condition.h"
#include "compiler/expr/lookup.h"
#include "runtime/base/buffer.h"
#include "runtime/codecs/binary.h"

static const struct option option_table[] = {
    {OPTION(debezium, deletes, CHOICE, "whether a delete removes the row, marks it, or is ignored"),
     .fallback = "delete", OPTION_CHOICES("delete", "rewrite", "drop")},
    {OPTION(debezium, truncates, CHOICE, "what a truncate does"), .fallback = "error",
     OPTION_CHOICES("error", "skip", "truncate"), .flags = OPTION_RUNTIME},
    {OPTION(debezium, add_fields, TEXTS, "fields of the event to add, such as op or source.ts_ms"),
     .flags = OPTION_COMMAS},
    {OPTION(debezium, placeholder, TEXT, "the source's unavailable.value.placeholder"),
     .fallback = "__debezium_unavailable_value"},
    {OPTION(debezium, replica_identity, CHOICE, "with full, an update without `before` is bad"),
     .fallback = "any", OPTION_CHOICES("any", "full")},
    {OPTION(debezium, primary_key, TEXTS, "the source table's, where the record's key is another"),
     .flags = OPTION_COMMAS},
    {OPTION(debezium, documents, FLAG, "whether schemaless events are MongoDB's"),
     .fallback = "false"},
    {OPTION(debezium, decimal_handling_mode, CHOICE, "the source's, for schemaless events"),
     OPTION_CHOICES("precise", "string", "double")},
    {OPTION(debezium, renamed, PAIRS,
            "columns that the source renamed, as in {orders.note: memo}")},
    {OPTION(debezium, dropped, TEXTS, "columns that the source dropped, such as orders.fax"),
     .flags = OPTION_COMMAS},
    {OPTION(debezium, transactions, TEXT, "the transaction topic, to write whole transactions"),
     .flags = OPTION_VARIABLES | OPTION_RUNTIME},
    {OPTION(debezium, torn_transactions, CHOICE, "whether one may go on without a bad record"),
     .fallback = "stop", OPTION_CHOICES("stop", "accept"), .flags = OPTION_RUNTIME},
    {0},
};

static void prepare(struct compilation *c, const struct node *node, void *prepared)
{
    (void)node;
    struct debezium *options = prepared;
    const char *text = options->placeholder.value;
    if (!text)
        return;
    struct ks_buffer bytes = {0};
    if (strncmp(text, "hex:", 4) != 0)
        ks_puts(&bytes, text);
    else if (!ks_hex_decode(&bytes, text + 4, strlen(text + 4)))
        diag_error(c, options->placeholder.node->span, DIAG_OPTION_VALUE,
                   "what follows \"hex:\" is not pairs of hexadecimal digits")
            ->help = "copy the source's unavailable.value.placeholder";
    options->placeholder_bytes.size = ks_buffer_size(&bytes);
    options->placeholder_bytes.p = (const ks_u8 *)ks_buffer_finish(&bytes, &c->arena);
}

const struct transform_kind debezium_transform = {
    .name = "debezium",
    .help = "unwraps a change event",
    .options = option_table,
    .size = sizeof(struct debezium),
    .prepare = prepare,
};

static const struct expr *text_of(const struct event *event, const char *name)
{
    const struct expr *field = expr_field(event->c, event->record.value, name);
    return field ? cast_try(event->c, field, type_of(TYPE_STRING), event->span) : NULL;
}

struct event event_of(struct compilation *c, const struct transform *transform,
                      const struct record *record)
{
    const struct debezium *options = transform->options;
    bool is_whole = options->replica_identity.value == IDENTITY_FULL;
    return (struct event){.c = c,
                          .options = options,
                          .span = transform->span,
                          .record = *record,
                          .is_whole = is_whole,
                          .omits_as_null = !is_whole};
}

/* These connectors need their database to log whole rows. */
static bool logs_whole_rows(const struct expr *source)
{
    static const char *const sources[] = {
        "mysql.Source", "mariadb.Source", "sqlserver.Source", "oracle.Source", "db2.Source",
    };
    for (size_t i = 0; source && i < KS_COUNT(sources); i++)
        if (type_is_called(source->type->name, sources[i]))
            return true;
    return false;
}

bool debezium_is_envelope(const struct type *type)
{
    return type->kind == TYPE_STRUCT && type_member_index(type, "op") >= 0 &&
           type_member_index(type, "before") >= 0 && type_member_index(type, "after") >= 0;
}

bool event_of_envelope(struct event *event, struct compilation *c,
                       const struct transform *transform, const struct record *record)
{
    const struct expr *value = record->value;
    const struct expr *after =
        value->type->kind == TYPE_STRUCT ? expr_field(c, value, "after") : NULL;
    if (!after || (after->type->kind != TYPE_STRUCT && type_member_index(value->type, "after") < 0))
        return false;

    *event = event_of(c, transform, record);
    event->op = text_of(event, "op");
    event->before = expr_field(c, value, "before");
    event->after = after;
    event->is_whole |= logs_whole_rows(expr_field(c, value, "source"));
    event->omits_as_null = !event->is_whole;
    return event->op != NULL;
}

bool event_of_flat_row(struct event *event, struct compilation *c,
                       const struct transform *transform, const struct record *record)
{
    if (record->value->type->kind != TYPE_STRUCT)
        return false;
    *event = event_of(c, transform, record);
    if (record->value->slot)
        record->value->slot->is_probed = true;
    event->is_flat = true;
    event->op = text_of(event, "__op");
    event->after = record->value;
    return true;
}

const struct expr *event_op_is(const struct event *event, const char *letters)
{
    struct compilation *c = event->c;
    if (!event->op)
        return expr_boolean(c, false);
    return expr_call_on_null(c, event->span, type_of(TYPE_BOOLEAN), "ks_is_letter", event->op,
                             expr_string(c, letters));
}

const struct expr *event_is_delete(const struct event *event)
{
    struct compilation *c = event->c;
    if (!event->is_flat)
        return event_op_is(event, "d");
    const struct expr *mark = text_of(event, "__deleted");
    return mark ? expr_call_on_null(c, event->span, type_of(TYPE_BOOLEAN), "ks_is_text", mark,
                                    expr_string(c, "true"))
                : expr_boolean(c, false);
}

const struct expr *event_may_be_update(const struct event *event)
{
    return expr_not(event->c, event_op_is(event, "cr"));
}

/* An update of the primary key comes as a delete, and an insert with this header. */
const struct expr *event_changes_key(const struct event *event)
{
    struct compilation *c = event->c;
    const struct expr *old_key =
        expr_call(c, event->span, type_nullable(c, type_of(TYPE_BYTES), true), "ks_read_header",
                  expr_string(c, "__debezium.oldkey"));
    return expr_not(c, expr_is_null(c, old_key));
}

const struct expr *event_has_before(const struct event *event)
{
    struct compilation *c = event->c;
    return event->before ? expr_not(c, expr_is_null(c, event->before)) : expr_boolean(c, false);
}

/* A field that is there already keeps its place and its type. */
static void put_field(const struct event *event, struct fields *fields, const char *name,
                      const struct expr *value)
{
    ks_each(field, fields) {
        if (strcmp(field->name, name) == 0) {
            field->value = cast_to(event->c, value, field->value->type, event->span);
            return;
        }
    }
    ks_push(&event->c->arena, fields, {name, value});
}

/* As Debezium reads it, a bare name is the envelope's, the transaction's, or else the source's. */
static const char *home_of(const struct event *event, const char *name)
{
    const struct type *envelope = event->record.value->type;
    bool is_own = strcmp(name, "op") == 0 || strcmp(name, "ts_ms") == 0;
    bool declares_envelope = type_member_index(envelope, "after") >= 0;
    if ((declares_envelope && type_member_index(envelope, name) >= 0) || (envelope->open && is_own))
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

    const struct expr *value = event->record.value;
    value = home ? lookup_field(c, value, home, span) : value;
    value = value ? lookup_field(c, value, name, span) : NULL;
    /* Where `fields` types only the row, these are text all the same. */
    if (value && value->type->kind == TYPE_JSON &&
        type_member_index(event->record.value->type, "after") < 0 &&
        (strcmp(name, "op") == 0 || debezium_names_table(name)))
        value = cast_to(c, value, type_of(TYPE_STRING), span);
    if (!new_name)
        new_name = dot ? ks_format(&c->arena, "%s_%s", home, name) : name;
    if (value)
        put_field(event, fields, ks_format(&c->arena, "__%s", new_name), value);
}

const struct expr *debezium_flag(struct compilation *c, const char *name, const char *text)
{
    struct expr *flag = expr_new(c, EXPR_CALL, type_of(TYPE_STRING));
    *flag = *expr_call(c, (struct span){0}, flag->type, "ks_as_it_is", expr_string(c, text));
    flag->origin = name;
    return flag;
}

static struct record unwrapped(const struct event *event, const struct expr *image,
                               struct fields fields, bool is_deleted)
{
    struct compilation *c = event->c;
    struct record record = event->record;
    bool marks = event->options->deletes.value == DELETES_REWRITE;
    if (event->is_flat && !marks)
        return record;

    if (!event->is_flat)
        ks_each(entry, &event->options->add_fields)
            add_field(event, &fields, entry->value, entry->node->span);
    if (marks)
        put_field(event, &fields, "__deleted",
                  is_deleted ? debezium_flag(c, "__deleted", "true") : expr_string(c, "false"));
    record.value =
        abridged_from(c, expr_struct(c, expr_present(c, image), &fields), image, event->span);
    return record;
}

/* The slot that holds the row's fields. */
static struct slot *slot_of(const struct event *event, const struct expr *image)
{
    const struct expr *bare = image ? expr_unguarded(image) : NULL;
    if (bare && event->is_flat && bare->rests.count)
        return (struct slot *)bare->rests.items->slot;
    return bare ? bare->slot : NULL;
}

const struct slot *event_field_of(const struct event *event, const struct slot *slot)
{
    const struct slot *before = slot_of(event, event->before),
                      *after = slot_of(event, event->after);
    while (slot && slot->parent && slot->parent != before && slot->parent != after)
        slot = slot->parent;
    if (!slot || !slot->parent || !slot->name)
        return NULL;
    return event->is_flat && strncmp(slot->name, "__", 2) == 0 ? NULL : slot;
}

struct record event_row(const struct event *event, const struct expr *image, bool is_deleted)
{
    struct compilation *c = event->c;
    struct record record = unwrapped(event, image, expr_members(c, image), is_deleted);
    struct slot *row = slot_of(event, image);
    const struct expr *is_without_before =
        expr_and(c, expr_not(c, event_has_before(event)),
                 expr_or(c, event_may_be_update(event), event_changes_key(event)));
    for (int i = 0; row && !event->is_document && i < (int)row->type->members->count; i++) {
        struct slot *field = slot_member(c, row, i);
        const struct expr *is_placeholder =
            debezium_is_unavailable(c, field, event->options->placeholder_bytes);
        if (is_placeholder && event_field_of(event, field))
            ks_push(&c->arena, &record.unavailable, {field, is_placeholder});
        if (event->omits_as_null && !is_deleted && debezium_lacks_placeholder(c, field))
            ks_push(&c->arena, &record.omitted,
                    {field, expr_and(c, expr_is_null(c, expr_input(c, field)), is_without_before)});
    }
    return record;
}

struct record event_removal(const struct event *event, const struct expr *image)
{
    struct compilation *c = event->c;
    struct record record = event_row(event, image, true);
    struct slot *row = slot_of(event, image);
    record.is_removal = true;
    record.is_mark = event->options->deletes.value == DELETES_REWRITE;
    record.is_whole = event->is_whole;
    record.unreliable = row;
    if (!row)
        return record;

    /* A flattened row of schemaless JSON may have these without declaring them. */
    static const char *const added[] = {"__table", "__schema", "__db", "__op", "__deleted"};
    for (size_t i = 0; event->is_flat && row->type->open && i < KS_COUNT(added); i++)
        slot_undeclared(c, row, added[i]);
    ks_each(field, &row->children)
        if (!event_field_of(event, *field) || event_role_of(event, *field) == ROLE_KEY)
            ks_push(&c->arena, &record.reliable, *field);
    return record;
}

struct record event_truncate(const struct event *event)
{
    struct record record =
        unwrapped(event, event->after, expr_lifted_members(event->c, event->after), true);
    record.is_removal = record.is_truncate = true;
    record.unreliable = slot_of(event, event->after);
    return record;
}

/* A key that is one integer is the row's only integer, or else one of them. */
static enum key_role role_by_integer_key(const struct slot *field)
{
    size_t integers = 0;
    ks_each(member, field->parent->type->members)
        integers += type_is_integer(member->type);
    if (!integers || field->index < 0)
        return ROLE_UNKNOWN;
    if (!type_is_integer(field->logical))
        return ROLE_OTHER;
    return integers == 1 ? ROLE_KEY : ROLE_UNKNOWN;
}

/* A key with a member that the row lacks has been renamed, and says nothing of the other fields. */
static enum key_role role_by_struct_key(const struct expr *key, const struct slot *field)
{
    if (type_member_index(key->type, field->name) >= 0)
        return ROLE_KEY;
    ks_each(member, key->type->members)
        if (type_member_index(field->parent->type, member->name) < 0 &&
            strncmp(member->name, "__", 2) != 0)
            return ROLE_UNKNOWN;
    return ROLE_OTHER;
}

enum key_role event_role_of(const struct event *event, const struct slot *field)
{
    const struct expr *key = event->record.key;
    if (event->is_document)
        return strcmp(field->name, "_id") == 0 ? ROLE_KEY : ROLE_OTHER;
    ks_each(name, &event->options->primary_key)
        if (strcmp(name->value, field->name) == 0)
            return ROLE_KEY;
    if (event->options->primary_key.count)
        return ROLE_OTHER;
    if (key->type->kind == TYPE_STRUCT)
        return role_by_struct_key(key, field);
    return type_is_integer(key->type) ? role_by_integer_key(field) : ROLE_UNKNOWN;
}

bool debezium_names_table(const char *name)
{
    static const char *const names[] = {"table", "collection", "schema", "db", "name", "connector"};
    name += strspn(name, "_");
    if (strncmp(name, "source", 6) == 0 && name[6])
        name += 7;
    size_t size = strcspn(name, ":");
    for (size_t i = 0; i < KS_COUNT(names); i++)
        if (size == strlen(names[i]) && strncmp(name, names[i], size) == 0)
            return true;
    return false;
}
