/* A topic becomes one of three tables: a replica of its change events, the last value of each key,
 * or a row for each record. No transform converts a value, so nothing here needs a unit or a zone.
 * Whatever the sample leaves open is a comment. */
#include "compiler/init/proposal.h"

#include <string.h>

#include "compiler/plan/target.h"
#include "compiler/spec/inherited.h"
#include "runtime/base/buffer.h"

struct proposal_maker {
    struct setup *setup;
    struct compilation *c;
    const struct findings *found;
    struct concessions yields;
    struct part_findings key, value; /* as the spec reads them */
    struct draft *spec, *sink;
    bool is_keyed;
    bool is_whole; /* the value is one column of JSON */
};

static bool is_format(const struct part_findings *part, const char *format)
{
    return part->format && strcmp(part->format, format) == 0;
}

/* With the first character of `start` written twice, wherever that occurs. */
static const char *doubling(struct ks_arena *arena, const char *text, const char *start)
{
    struct ks_buffer out = {0};
    for (; *text; text++) {
        if (strncmp(text, start, strlen(start)) == 0)
            ks_putc(&out, *text);
        ks_putc(&out, *text);
    }
    return ks_buffer_finish(&out, arena);
}

static const char *as_plain_text(struct ks_arena *arena, const char *text)
{
    return doubling(arena, text, "${");
}

static const char *as_path(struct ks_arena *arena, const char *name)
{
    return as_plain_text(
        arena, strpbrk(name, ".`") ? ks_format(arena, "`%s`", doubling(arena, name, "`")) : name);
}

static const char *unused_name(const struct proposal_maker *m, const char *name)
{
    ks_each(member, &m->value.members)
        if (strcasecmp(*member, name) == 0)
            return unused_name(m, ks_format(&m->c->arena, "%s_", name));
    return name;
}

/* The topic's name with a suffix, cut so that the database takes it. */
static const char *table_name(const struct proposal_maker *m, const char *suffix)
{
    size_t most = m->setup->target->max_identifier;
    int room = strlen(suffix) < most ? (int)(most - strlen(suffix)) : 0;
    return ks_format(&m->c->arena, "%.*s%s", room, m->found->topic, suffix);
}

/* Those may rename fields, or hide what a key, a payload or a dead letter would show. */
static bool inherits_transforms(const struct proposal_maker *m)
{
    return setup_inherited(m->setup, "transforms");
}

static struct draft *options_of(const struct proposal_maker *m, const struct part_findings *part)
{
    return setup_part_options(m->setup, m->spec, part);
}

/* A column with a zone refuses a later time that has none, where a plain one would mix them up. */
static void keep_instant(struct proposal_maker *m, const char *name)
{
    const struct target *target = m->setup->target;
    const char *zoned = target->default_type(m->c, type_instant(m->c, KS_MICROS));
    if (strcmp(zoned, target->default_type(m->c, type_of(TYPE_TIMESTAMP))) != 0 &&
        !inherits_transforms(m))
        draft_text(draft_map(m->sink, "columns"), as_plain_text(&m->c->arena, name), zoned);
}

static void add_json_fields(struct proposal_maker *m, const struct part_findings *part)
{
    struct ks_arena *arena = &m->c->arena;
    struct draft *fields = draft_map(options_of(m, part), "fields");
    bool explains = !part->is_key && !m->is_whole;
    if (explains)
        draft_note(fields, "A member that is not listed gets no column. A value of another type "
                           "is a bad record.");
    if (explains && part->changes)
        draft_note(fields, "Without schemas, Debezium's dates and decimals are stored as it "
                           "encodes them, in numbers and base64, until you declare them.");
    ks_each(each, &part->columns.list) {
        const struct json_column *column = *each;
        struct draft *field = draft_text(fields, as_path(arena, column->name),
                                         type_print(m->c, type_of(json_column_type(column))));
        const char *doubt = explains ? json_column_doubt(arena, column) : NULL;
        if (doubt)
            draft_note(field, "%s", doubt);
        if (json_column_is_instant(column) && (m->is_keyed || !part->is_key))
            keep_instant(m, column->name);
    }
}

static void add_csv_fields(struct proposal_maker *m, const struct part_findings *part)
{
    if (strcmp(part->delimiter, ",") != 0)
        draft_text(options_of(m, part), "delimiter", part->delimiter);
    struct draft *fields = draft_map(options_of(m, part), "fields");
    draft_note(fields, "CSV says neither the names nor the types of its columns. Give them here, "
                       "in order.");
    ks_each(name, &part->members)
        draft_text(fields, *name, "string");
}

static void add_part(struct proposal_maker *m, const struct part_findings *part)
{
    if (part->doubt)
        draft_note(draft_find(draft_find(m->spec, "source"), part->is_key ? "key" : "value"), "%s",
                   part->doubt);
    ks_each(subject, &part->subjects)
        draft_text(draft_list(options_of(m, part), "subjects"), NULL,
                   as_plain_text(&m->c->arena, *subject));
    if (part->records.count == 1 && is_format(part, "protobuf") && !part->strategy)
        draft_text(options_of(m, part), "message", part->records.items[0]);
    if (m->yields.recent_schemas && part->oldest_version > 1)
        draft_note(draft_number(options_of(m, part), "min_version", part->oldest_version),
                   "Older versions do not fit the same table, and no sampled record has one.");
    if (part->members.count && is_format(part, "json"))
        add_json_fields(m, part);
    else if (is_format(part, "csv"))
        add_csv_fields(m, part);
}

static void add_replica(struct proposal_maker *m)
{
    if (spec_has_changes(&(struct spec){.transforms = setup_inherited(m->setup, "transforms")}))
        return;
    struct draft *transforms = draft_find(m->spec, "transforms");
    struct draft *item = draft_map(transforms, NULL), *options = draft_map(item, "debezium");
    draft_note(item, "These are Debezium's change events, so the table follows its source. With "
                     "`topics_regex` and `transactions`, one spec copies a whole database.");
    if (!m->is_keyed) {
        draft_note(item, "They have no keys, so an update or a delete needs its whole old row.");
        draft_text(options, "replica_identity", "full");
    }
    draft_text(options, "truncates", "truncate");
    if (m->value.changes == CHANGES_DOCUMENTS && is_format(&m->value, "json"))
        draft_true(options, "documents");
    if (inherits_transforms(m))
        draft_text(transforms, NULL, INHERITED);
}

static void add_keys(struct proposal_maker *m)
{
    if (!m->value.changes)
        draft_note(draft_text(m->sink, "mode", "upsert"),
                   "%s, so a record replaces the row of its key, and a tombstone deletes it.",
                   m->key.window ? "The keys have windows" : "The topic is compacted");
    /* With the value's own fields as keys, a record whose key says otherwise is refused. */
    bool is_in_value =
        !m->value.changes && !m->is_whole && findings_count_shared(&m->key, &m->value);
    if (is_in_value)
        draft_text(m->sink, "tombstones", "delete");
    else
        draft_text(m->sink, "keys_from", "key");
    if (m->key.members.count && !is_in_value)
        return;

    struct draft *keys = draft_list(m->sink, "keys");
    ks_each(name, &m->key.members)
        draft_text(keys, NULL, as_plain_text(&m->c->arena, *name));
    if (!m->key.members.count) {
        draft_note(keys, "The column for the record's key. Any name will do.");
        draft_text(keys, NULL, unused_name(m, "record_key"));
    }
    if (m->key.window)
        draft_text(keys, NULL, "window_start");
    if (m->key.window == KS_WINDOW_SESSION)
        draft_text(keys, NULL, "window_end");
}

static void note_inserts(struct proposal_maker *m)
{
    const struct findings *found = m->found;
    if (setup_inherited(m->setup, "sink.mode"))
        return;
    struct draft *mode = draft_text(m->sink, "mode", "insert");
    draft_note(mode, "Each record is a new row.%s%s%s",
               found->cleanup == KS_CLEANUP_UNKNOWN
                   ? " The brokers did not say whether the topic is compacted."
                   : "",
               found->tombstones ? " Tombstones are skipped." : "",
               found->key.format ? " For one row for each key, use `upsert` with `keys`." : "");
}

static bool stores_key(const struct proposal_maker *m)
{
    return m->key.format && !m->is_keyed && !m->found->value_repeats_key && !inherits_transforms(m);
}

static void add_record_routes(struct proposal_maker *m)
{
    struct draft *routes = draft_find(m->spec, "routes");
    draft_note(routes, "Each kind of record has its own table.");
    struct ks_map suffixes = {0};
    ks_each(record, &m->value.records) {
        const char *dot = strrchr(*record, '.');
        const char *name = dot && !ks_map_find(&suffixes, dot + 1) ? dot + 1 : *record;
        ks_map_set(&suffixes, &m->c->arena, name, name);
        struct draft *route = draft_map(routes, NULL);
        draft_text(route, "record", as_plain_text(&m->c->arena, *record));
        draft_text(
            route, "table",
            as_plain_text(&m->c->arena, table_name(m, ks_format(&m->c->arena, "_%s", name))));
    }
}

static void add_payload(struct proposal_maker *m, const char *why)
{
    draft_note(draft_text(m->sink, "payload", unused_name(m, "payload")), "%s", why);
}

static void add_row(struct proposal_maker *m)
{
    if (setup_inherited(m->setup, "routes")) /* they say what a row is */
        return;
    const char *key = stores_key(m) ? unused_name(m, "record_key") : NULL;
    if (m->is_whole || (key && !m->value.members.count)) {
        struct draft *route = draft_map(draft_find(m->spec, "routes"), NULL);
        struct draft *extract = draft_map(route, "extract");
        if (key)
            draft_text(extract, key, "$key");
        if (!m->is_whole)
            draft_text(extract, "value", "$value");
        else
            add_payload(m, "The values do not fit one set of columns, so each is stored whole. "
                           "`extract` makes columns of their fields.");
        return;
    }
    if (m->value.records.count > 1)
        add_record_routes(m);
    if (key) {
        struct draft *item = draft_map(draft_find(m->spec, "transforms"), NULL);
        draft_note(item, "Remove this if the value says all that its key does.");
        draft_text(item, "sql", ks_format(&m->c->arena, "SELECT *, $key AS %s", key));
    }
    if (!m->found->is_whole && json_columns_have_rare(&m->value.columns) && !inherits_transforms(m))
        add_payload(m, "Some members are rare, so the sample may lack others. This column keeps "
                       "each value whole.");
}

static void add_table(struct proposal_maker *m)
{
    const char *table = table_name(m, "");
    if (strcmp(table, m->found->topic) != 0 && !setup_inherited(m->setup, "sink.table"))
        draft_note(draft_text(m->sink, "table", table), "The topic's name is too long for one.");
    if (!setup_inherited(m->setup, "sink.create"))
        draft_true(m->sink, "create");
    if (setup_inherited(m->setup, "sink.evolve"))
        return;
    if (m->value.changes && m->setup->target->widen)
        draft_text(m->sink, "evolve", "widen");
    else
        draft_true(m->sink, "evolve");
}

static void add_errors(struct proposal_maker *m)
{
    if (!m->yields.bad_records || setup_inherited(m->setup, "errors"))
        return;
    struct draft *errors = draft_map(m->spec, "errors");
    draft_note(errors,
               "%zu of the sampled records cannot be written. Without this, the first would stop "
               "the pipeline.",
               m->yields.bad_records);
    draft_text(errors, "action", "dead_letter");
    draft_text(errors, "table", table_name(m, "_rejected"));
    if (inherits_transforms(m))
        draft_text(errors, "keep", "coordinates");
}

static void add_heading(struct proposal_maker *m)
{
    const struct findings *found = m->found;
    if (found->records == found->tombstones)
        draft_note(m->spec, "Written by `kspec init` from the registry, as %s has no values yet.",
                   found->topic);
    else
        draft_note(m->spec, "Written by `kspec init` from %s%zu record%s of %s.",
                   found->is_whole ? "" : "a sample of ", found->records,
                   found->records == 1 ? "" : "s", found->topic);
}

/* A key that is not read by its fields is one value, as it is to the brokers. */
static struct part_findings key_as_read(const struct findings *found, bool is_whole)
{
    const struct part_findings *key = &found->key;
    bool is_json = is_format(key, "json");
    if (key->members.count ? !is_whole : !is_json)
        return *key;
    return (struct part_findings){
        .is_key = true, .format = is_json ? "string" : "bytes", .window = key->window};
}

static bool is_keyed(const struct proposal_maker *m)
{
    if (m->value.changes)
        return m->key.format;
    return m->found->cleanup == KS_CLEANUP_COMPACT || m->key.window;
}

static bool is_stored_whole(const struct proposal_maker *m)
{
    const struct part_findings *value = &m->value;
    bool has_structure = is_format(value, "json") || value->changes;
    /* A key's row would stay behind in one table when its next record went to another. */
    return m->yields.whole_value || (has_structure && !value->members.count) ||
           (is_keyed(m) && value->records.count > 1);
}

/* `debezium` unwraps schemaless events only if it is given some of the row's fields, for which the
 * key's will do. Without those, the events are stored as any other records are. */
static void drop_fields(struct proposal_maker *m)
{
    struct part_findings *value = &m->value;
    bool has_rows = value->changes && value->changes != CHANGES_DOCUMENTS;
    bool borrows = has_rows && is_format(&m->key, "json");
    value->members = borrows ? m->key.members : (struct ks_strings){0};
    value->columns = m->key.columns;
    if (has_rows && !borrows)
        value->changes = CHANGES_NONE;
}

struct draft *proposal_draft(struct setup *setup, const struct findings *findings,
                             struct concessions concessions)
{
    struct proposal_maker m = {.setup = setup,
                               .c = &setup->own.c,
                               .found = findings,
                               .yields = concessions,
                               .key = key_as_read(findings, concessions.whole_key),
                               .value = findings->value};
    m.is_whole = is_stored_whole(&m);
    if (m.is_whole && is_format(&m.value, "json"))
        drop_fields(&m);
    m.is_keyed = is_keyed(&m);
    m.spec = setup_draft(setup, &m.key, &m.value);
    m.sink = draft_find(m.spec, "sink");

    add_heading(&m);
    if (m.value.changes)
        add_replica(&m);
    if (m.is_keyed)
        add_keys(&m);
    else if (!m.value.changes)
        note_inserts(&m);
    add_part(&m, &m.key);
    add_part(&m, &m.value);
    add_row(&m);
    add_table(&m);
    add_errors(&m);
    return m.spec;
}
