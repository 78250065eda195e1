/* Reads a table from the catalogue, and later notices when it is no longer the same: its SQL is
 * compared under the write lock, whenever the schema has changed. */
#include <strings.h>

#include "runtime/catalogue/identifier.h"
#include "runtime/catalogue/quote.h"
#include "runtime/targets/sqlite/creation.h"
#include "runtime/targets/sqlite/link.h"

struct reader {
    struct ks_sink *sink;
    struct ks_arena *arena;
    struct ks_live_table *live;
    struct ks_sqlite_table *table;
    struct ks_sqlite_creation creation;
    bool is_strict;
};

static const char *next_word(struct ks_sink *sink)
{
    const char *text = ks_sql_next_text(sink, &sink->arena);
    return text ? text : "";
}

static const char *schema_text(struct ks_sink *sink, const char *name, struct ks_arena *arena)
{
    ks_sqlite_query(sink,
                    "SELECT group_concat(sql, ';') FROM (SELECT sql FROM sqlite_schema"
                    " WHERE tbl_name = ? COLLATE NOCASE ORDER BY type, name)",
                    name);
    const char *text = ks_sql_fetch(sink) ? ks_sql_next_text(sink, arena) : NULL;
    return text ? text : "";
}

/* Two topics that differ in case alone would share a table in silence. */
static bool find_table(struct reader *r)
{
    struct ks_sink *sink = r->sink;
    const char *name = r->live->name;
    ks_sqlite_query(sink,
                    "SELECT name, l.type, l.strict, s.sql, EXISTS (SELECT 1 FROM sqlite_schema"
                    " WHERE type = 'trigger' AND tbl_name = ?1 COLLATE NOCASE)"
                    " FROM pragma_table_list(?1) AS l JOIN sqlite_schema AS s USING (name)"
                    " WHERE s.type <> 'trigger'",
                    name);
    if (!ks_sql_fetch(sink))
        return false;
    const char *stored = next_word(sink), *type = next_word(sink);
    r->is_strict = ks_sql_next_flag(sink);
    const char *sql = next_word(sink);
    r->table->traits.watched = r->table->traits.row_triggers = ks_sql_next_flag(sink);
    if (strcmp(stored, name) != 0)
        ks_sql_fail(sink, KS_FAULT,
                    "SQLite takes \"%s\" for its table \"%s\": spell the name so, with sink.table "
                    "or sink.identifiers, or choose one that differs in more than letter case",
                    name, stored);
    if (strcmp(type, "table") != 0)
        ks_sql_fail(sink, KS_FAULT, "\"%s\" is a %s%s, and kspec writes only to ordinary tables",
                    name, type, strcmp(type, "view") == 0 ? "" : " table");
    if (!sink->status)
        r->creation = ks_sqlite_read_creation(&sink->arena, sql);
    r->table->has_conflict_clause = r->creation.has_conflict_clause;
    r->table->traits.checked = r->creation.has_check;
    return !sink->status;
}

static const char *collation_of(const struct reader *r, const char *column)
{
    const char *collation = "";
    sqlite3_table_column_metadata(r->sink->link->db, "main", r->live->name, column, NULL,
                                  &collation, NULL, NULL, NULL);
    return collation ? collation : "";
}

static const char *next_type(struct reader *r)
{
    const char *type = ks_respell(r->arena, "upper", next_word(r->sink));
    if (strcmp(type, KS_SQLITE_ANY) == 0 && !r->is_strict)
        return "ANY NUMERIC";
    return *type ? type : KS_SQLITE_ANY;
}

static void read_columns(struct reader *r)
{
    struct ks_sink *sink = r->sink;
    const struct ks_strings *definitions = &r->creation.definitions;
    struct ks_sql_traits *traits = &r->table->traits;
    traits->columns = ks_new_array(r->arena, struct ks_sql_column_traits, definitions->count);
    /* Only a key that is the rowid itself has no index. */
    ks_sqlite_query(sink,
                    "SELECT name, type, \"notnull\", dflt_value IS NOT NULL, pk > 0, hidden > 0,"
                    " pk AND NOT EXISTS (SELECT 1 FROM pragma_index_list(?1) WHERE origin = 'pk')"
                    " FROM pragma_table_xinfo(?1)",
                    r->live->name);
    for (size_t i = 0; i < definitions->count && ks_sql_fetch(sink); i++) {
        struct ks_live_column *column = ks_push(r->arena, &r->live->columns, {0});
        column->name = ks_sql_next_text(sink, r->arena);
        column->type = column->base_type = next_type(r);
        column->not_null = ks_sql_next_flag(sink);
        column->has_default = ks_sql_next_flag(sink);
        column->primary = ks_sql_next_flag(sink);
        column->generated = ks_sql_next_flag(sink);
        traits->checked |= column->generated;
        if (ks_sql_next_flag(sink)) {
            r->table->rowid = column->name;
            column->not_null = column->has_default = traits->columns[i].from_sequence = true;
        }
        if (sink->status)
            return;
        traits->columns[i].folds = strcasecmp(collation_of(r, column->name), "BINARY") != 0;
        if (strcmp(definitions->items[i], ks_sqlite_plain_definition(&sink->arena, column)) != 0)
            column->definition = ks_strdup(r->arena, definitions->items[i]);
    }
}

/* Many programs keep a DATETIME as a number, in a unit that only they know. Text must not be mixed
 * in with that. */
static void notice_numbers(struct reader *r, struct ks_live_column *column)
{
    struct ks_arena *scratch = &r->sink->arena;
    if (column->generated || strstr(column->type, "INT") ||
        (!strstr(column->type, "DATE") && !strstr(column->type, "TIME")))
        return;
    ks_sqlite_query(r->sink, ks_format(scratch,
                                       "SELECT typeof(v) FROM (SELECT %s AS v FROM %s LIMIT 1000)"
                                       " WHERE typeof(v) IN ('integer', 'real')",
                                       ks_sql_name(scratch, column->name),
                                       ks_sql_name(scratch, r->live->name)));
    if (!ks_sql_fetch(r->sink))
        return;
    if (!column->definition)
        column->definition = ks_sqlite_plain_definition(r->arena, column);
    column->type = column->base_type = ks_format(r->arena, "%s OF %sS", column->type,
                                                 ks_respell(scratch, "upper", next_word(r->sink)));
}

/* `columns` are those of its parts in which rows clash only if the column calls them equal. */
static void add_unique(struct reader *r, struct ks_strings columns, bool is_whole)
{
    ks_push(r->arena, &r->table->traits.constraints, columns);
    if (is_whole)
        ks_push(r->arena, &r->live->unique_keys, columns);
    else
        ks_push(r->arena, &r->live->quirks, {"other-unique", ""});
    ks_each(name, &columns)
        r->table->traits.columns[ks_live_column(r->live, *name) - r->live->columns.items]
            .referenced = true;
}

static void read_indexes(struct reader *r)
{
    struct ks_sink *sink = r->sink;
    if (r->table->rowid) {
        struct ks_strings key = {0};
        ks_push(r->arena, &key, r->table->rowid);
        ks_push(r->arena, &r->live->quirks, {"sequence", r->table->rowid});
        add_unique(r, key, true);
    }
    ks_sqlite_query(sink,
                    "SELECT l.\"unique\", l.partial, p.name, p.coll,"
                    " p.seqno = (SELECT max(seqno) FROM pragma_index_info(l.name))"
                    " FROM pragma_index_list(?) AS l, pragma_index_xinfo(l.name) AS p WHERE p.key"
                    " ORDER BY l.origin <> 'pk', l.name, p.seqno",
                    r->live->name);
    struct ks_strings columns = {0};
    for (bool is_whole = true; ks_sql_fetch(sink);) {
        bool is_unique = ks_sql_next_flag(sink), is_partial = ks_sql_next_flag(sink);
        const struct ks_live_column *column = ks_live_column(r->live, next_word(sink));
        const char *collation = next_word(sink);
        bool is_plain = column && strcasecmp(collation, collation_of(r, column->name)) == 0;
        r->table->traits.checked |= is_partial || !column;
        is_whole &= is_plain && !is_partial;
        if (is_plain)
            ks_push(r->arena, &columns, column->name);
        if (!ks_sql_next_flag(sink))
            continue;
        if (is_unique)
            add_unique(r, columns, is_whole);
        columns = (struct ks_strings){0};
        is_whole = true;
    }
}

/* The pragma numbers them from the last to the first, and gives the parent's names as written. */
static void read_foreign_keys(struct reader *r)
{
    struct ks_sink *sink = r->sink;
    ks_sqlite_query(sink,
                    "SELECT k.seq = 0, k.\"from\", coalesce((SELECT name"
                    "  FROM pragma_table_xinfo(k.\"table\")"
                    "  WHERE iif(k.\"to\" IS NULL, pk = k.seq + 1, name = k.\"to\" COLLATE NOCASE)"
                    " ), k.\"to\", ''),"
                    " coalesce((SELECT name FROM pragma_table_list(k.\"table\")), k.\"table\"),"
                    " on_delete NOT IN ('NO ACTION', 'RESTRICT'),"
                    " on_update NOT IN ('NO ACTION', 'RESTRICT')"
                    " FROM pragma_foreign_key_list(?) AS k ORDER BY k.id DESC, k.seq",
                    r->live->name);
    struct ks_foreign_key *key = NULL;
    while (ks_sql_fetch(sink)) {
        if (ks_sql_next_flag(sink) || !key)
            key = ks_push(r->arena, &r->live->foreign_keys, {.parent_schema = r->live->schema});
        ks_push(r->arena, &key->columns, ks_strdup(r->arena, next_word(sink)));
        ks_push(r->arena, &key->parent_columns, ks_strdup(r->arena, next_word(sink)));
        key->parent_id = key->parent_table = ks_strdup(r->arena, next_word(sink));
        key->name = ks_join(r->arena, &key->columns, ", ");
        key->acts_on_delete = ks_sql_next_flag(sink);
        key->acts_on_update = ks_sql_next_flag(sink);
        size_t index = r->live->foreign_keys.count - 1;
        key->deferrable = index < r->creation.deferred.count && r->creation.deferred.items[index];

        r->table->traits.refers = r->table->traits.checked = true;
        /* Each row is checked at once, so a child has to follow its parent. */
        r->table->traits.watched |= strcmp(key->parent_id, r->live->id) == 0;
    }
}

const struct ks_live_table *ks_sqlite_describe(struct ks_sink *sink, const char *schema,
                                               const char *name, struct ks_arena *arena)
{
    if (schema && strcasecmp(schema, "main") != 0)
        ks_sql_fail(sink, KS_FAULT, "there is no schema \"%s\": remove sink.schema", schema);
    if (!ks_sqlite_find_file(sink))
        return NULL;
    struct reader r = {sink, arena, ks_new(arena, struct ks_live_table),
                       .table = ks_new(arena, struct ks_sqlite_table)};
    r.live->schema = "main";
    r.live->id = r.live->name = ks_strdup(arena, name);
    r.live->detail = r.table;
    r.table->traits.may_be_referenced = true;

    /* All in one snapshot. A savepoint makes one, unless the transaction is one already. */
    ks_sqlite_execute(sink, "SAVEPOINT kspec_describe");
    bool exists = find_table(&r);
    if (exists) {
        r.table->schema_text = schema_text(sink, name, arena);
        read_columns(&r);
        ks_each(column, &r.live->columns)
            if (!sink->status)
                notice_numbers(&r, column);
        read_indexes(&r);
        read_foreign_keys(&r);
    }
    ks_sqlite_execute(sink, "RELEASE kspec_describe");
    return exists ? r.live : NULL;
}

void ks_sqlite_guard(struct ks_sink *sink, const struct ks_live_table *live)
{
    struct ks_sql_link *link = sink->link;
    const char *known = ks_sqlite_table(live)->schema_text;
    ks_sqlite_query(sink, "PRAGMA schema_version");
    int64_t version = ks_sql_fetch(sink) ? ks_sql_next_number(sink).i : 0;
    if (version != link->schema_version) {
        ks_map_free(&link->guarded);
        link->guarded = (struct ks_map){0};
        link->schema_version = version;
    }
    if (ks_map_find(&link->guarded, known))
        return;
    if (strcmp(schema_text(sink, live->name, &sink->arena), known) == 0)
        ks_map_set(&link->guarded, KS_HEAP, known, link);
    else
        ks_sql_fail(sink, KS_STALE, "table \"%s\" has changed", live->name);
}
