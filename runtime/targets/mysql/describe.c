/* Reads a table from the catalogue, and later notices when it is no longer the same: its CREATE
 * TABLE is compared in every transaction, under a lock that keeps DDL away.
 *
 * Each query names both schema and table as constants, or MariaDB would open every table. */
#include "runtime/targets/mysql/grants.h"
#include "runtime/targets/mysql/link.h"

struct reader {
    struct ks_sink *sink;
    struct ks_arena *arena;
    struct ks_live_table *live;
    struct ks_mysql_table *table;
    const char *schema, *name; /* as strings in SQL */
};

static const char *next_word(struct ks_sink *sink)
{
    const char *text = ks_sql_next_text(sink, &sink->arena);
    return text ? text : "";
}

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

static bool find_table(struct reader *r)
{
    struct ks_sink *sink = r->sink;
    ks_mysql_query(sink,
                   "SELECT table_schema, table_name, table_type, t.engine, transactions = 'YES'"
                   " FROM information_schema.tables AS t"
                   " LEFT JOIN information_schema.engines AS e ON e.engine = t.engine"
                   " WHERE table_schema = %s AND table_name = %s",
                   r->schema, r->name);
    if (!ks_sql_fetch(sink))
        return false;
    r->live->schema = ks_sql_next_text(sink, r->arena);
    r->live->name = ks_sql_next_text(sink, r->arena);
    r->live->id = ks_mysql_qualified(r->arena, r->live->schema, r->live->name);
    const char *type = next_word(sink), *engine = next_word(sink);
    r->table->traits.watched = strcmp(type, "SYSTEM VERSIONED") == 0;
    if (strcmp(type, "BASE TABLE") != 0 && !r->table->traits.watched)
        ks_sql_fail(sink, KS_FAULT, "\"%s\" is a %s, and kspec writes only to tables",
                    r->live->name, ends_with(type, "VIEW") ? "view" : "sequence");
    if (!ks_sql_next_flag(sink))
        ks_sql_fail(sink, KS_FAULT,
                    "table \"%s\" is %s, which has no transactions, so its rows would not commit "
                    "together with their offsets: use ALTER TABLE %s ENGINE = InnoDB",
                    r->live->name, engine, r->live->id);
    return !sink->status;
}

/* From the answer to SHOW CREATE TABLE, less the counter that moves with every insert. */
static const char *next_creation(struct ks_sink *sink, struct ks_arena *arena)
{
    if (!ks_sql_fetch(sink))
        return "";
    next_word(sink);
    char *creation = (char *)ks_sql_next_text(sink, arena);
    const char *options = strstr(creation, "\n)");
    char *counter = options ? strstr(options, " AUTO_INCREMENT=") : NULL;
    if (counter) {
        const char *rest = counter + 1 + strcspn(counter + 1, " \n");
        memmove(counter, rest, strlen(rest) + 1);
    }
    return creation;
}

static const char *triggers_query(struct ks_arena *arena, const struct ks_live_table *live)
{
    return ks_format(arena,
                     "SELECT 1 FROM information_schema.triggers"
                     " WHERE event_object_schema = %s AND event_object_table = %s",
                     ks_mysql_string(arena, live->schema), ks_mysql_string(arena, live->name));
}

/* MySQL shows triggers only to an account that could create them. Any other has to expect some. */
static void read_triggers(struct reader *r)
{
    struct ks_sink *sink = r->sink;
    ks_mysql_query(sink, "%s", triggers_query(&sink->arena, r->live));
    r->table->trigger_count = sink->link->found;
    r->table->traits.row_triggers = r->table->trigger_count > 0;
    if (!r->table->trigger_count && !r->table->is_mariadb) {
        struct ks_strings grants = ks_mysql_read_grants(sink);
        int held = ks_mysql_privileges(&sink->arena, &grants, r->live->schema, r->live->name, NULL);
        r->table->traits.row_triggers = !(held & KS_MYSQL_TRIGGER);
    }
    r->table->traits.watched |= r->table->traits.row_triggers;
}

/* What follows the name, in its line of CREATE TABLE. */
static const char *line_of(const struct reader *r, const char *kind, const char *name)
{
    struct ks_arena *scratch = &r->sink->arena;
    const char *start = ks_format(scratch, "\n  %s%s ", kind, ks_mysql_name(scratch, name));
    const char *line = strstr(r->table->creation, start);
    if (!line)
        return "";
    line += strlen(start);
    size_t size = strcspn(line, "\n");
    return ks_strndup(scratch, line, size - (line[size - 1] == ','));
}

static bool says_more_than_type(const char *definition)
{
    const char *attributes = ks_mysql_attributes(definition);
    return strstr(definition, " zerofill") ||
           (*attributes && strcmp(attributes, " NOT NULL") != 0 &&
            strcmp(attributes, " DEFAULT NULL") != 0);
}

/* MariaDB's JSON is a longtext with a CHECK. */
static struct ks_mysql_type read_type(struct reader *r, struct ks_live_column *column,
                                      const char *text, const char *charset)
{
    struct ks_arena *scratch = &r->sink->arena;
    const char *definition = line_of(r, "", column->name);
    const char *check =
        ks_format(scratch, " CHECK (json_valid(%s))", ks_mysql_name(scratch, column->name));
    if (strcmp(text, "longtext") == 0 && ends_with(definition, check))
        text = "json";
    else if (ends_with(text, "text") && strncmp(charset, "utf8", strlen("utf8")) != 0)
        text = ks_format(scratch, "%s character set %s", text, charset);
    struct ks_mysql_type type;
    ks_mysql_type_parse(r->arena, ks_strdup(r->arena, text), &type);
    column->type = column->base_type = type.name;
    column->definition = says_more_than_type(definition) ? ks_strdup(r->arena, definition) : NULL;
    column->is_enum = ks_mysql_type_is(&type, "enum");
    if (column->is_enum)
        column->labels = type.members;
    return type;
}

static void read_column(struct reader *r, size_t index)
{
    struct ks_sink *sink = r->sink;
    struct ks_live_column *column = ks_push(r->arena, &r->live->columns, {0});
    column->name = ks_sql_next_text(sink, r->arena);
    const char *text = next_word(sink), *charset = next_word(sink), *collation = next_word(sink);
    const char *extra = next_word(sink);
    struct ks_mysql_type type = read_type(r, column, text, charset);
    bool counts = strstr(extra, "auto_increment");
    column->not_null = ks_sql_next_flag(sink);
    column->has_default = ks_sql_next_flag(sink) || counts;
    column->generated = strstr(extra, "STORED GENERATED") || strstr(extra, "VIRTUAL GENERATED");
    r->table->traits.checked |= column->generated;
    if (counts)
        ks_push(r->arena, &r->live->quirks, {"sequence", column->name});

    /* Even utf8mb4_bin ignores trailing spaces. */
    bool is_exact = ends_with(collation, "_nopad_bin") || ends_with(collation, "_0900_bin");
    r->table->traits.columns[index] = (struct ks_sql_column_traits){
        .from_sequence = counts,
        .folds = *collation && !is_exact && !type.members.count,
    };
    bool is_timestamp = ks_mysql_type_is(&type, "timestamp");
    r->table->columns[index] = (struct ks_mysql_column){
        .may_refuse = (*charset && strcmp(charset, "utf8mb4") != 0) || is_timestamp ||
                      type.wire == KS_MYSQL_JSON || ks_mysql_type_is(&type, "uuid") ||
                      (type.is_unsigned && type.base->modifier == KS_MYSQL_DIGITS),
        .replaces_null = counts || (is_timestamp && column->not_null),
        .parses_json = strcmp(text, "json") == 0,
    };
}

static void read_columns(struct reader *r)
{
    struct ks_sink *sink = r->sink;
    ks_mysql_query(sink,
                   "SELECT column_name, column_type, character_set_name, collation_name, extra,"
                   " is_nullable = 'NO', column_default IS NOT NULL FROM information_schema.columns"
                   " WHERE table_schema = %s AND table_name = %s ORDER BY ordinal_position",
                   r->schema, r->name);
    size_t count = sink->status ? 0 : (size_t)sink->link->found;
    r->table->columns = ks_new_array(r->arena, struct ks_mysql_column, count);
    r->table->traits.columns = ks_new_array(r->arena, struct ks_sql_column_traits, count);
    bool parses_json = false;
    for (size_t i = 0; ks_sql_fetch(sink); i++) {
        read_column(r, i);
        parses_json |= r->table->columns[i].parses_json;
    }
    if (!parses_json)
        return;
    ks_mysql_query(sink, "SELECT CAST(CAST('[96415.09852795355, 9.7023e268]' AS JSON) AS CHAR)"
                         " = '[96415.09852795355, 9.7023e268]'");
    r->table->parses_doubles_exactly = ks_sql_fetch(sink) && ks_sql_next_flag(sink);
}

/* A part that is an expression or a prefix is left out: rows can clash in it that differ. */
static void add_unique_index(struct reader *r, struct ks_strings whole, size_t part_count)
{
    ks_push(r->arena, &r->table->traits.constraints, whole);
    if (whole.count == part_count)
        ks_push(r->arena, &r->live->unique_keys, whole);
    else
        ks_push(r->arena, &r->live->quirks, {"other-unique", ""});
}

static void read_indexes(struct reader *r)
{
    struct ks_sink *sink = r->sink;
    ks_mysql_query(sink,
                   "SELECT seq_in_index = 1, index_name = 'PRIMARY', non_unique, column_name,"
                   " sub_part IS NULL FROM information_schema.statistics"
                   " WHERE table_schema = %s AND table_name = %s"
                   " ORDER BY index_name <> 'PRIMARY', index_name, seq_in_index",
                   r->schema, r->name);
    struct ks_strings whole = {0};
    size_t part_count = 0;
    for (bool more = true; more;) {
        more = ks_sql_fetch(sink);
        bool is_first = !more || ks_sql_next_flag(sink);
        if (is_first && part_count) {
            add_unique_index(r, whole, part_count);
            whole = (struct ks_strings){0};
            part_count = 0;
        }
        if (!more)
            break;
        bool is_primary = ks_sql_next_flag(sink), is_unique = !ks_sql_next_flag(sink);
        const struct ks_live_column *column = ks_live_column(r->live, next_word(sink));
        part_count += is_unique;
        r->table->traits.checked |= !column;
        if (!column)
            continue;
        ptrdiff_t index = column - r->live->columns.items;
        r->live->columns.items[index].primary |= is_primary;
        r->table->traits.columns[index].indexed = true;
        r->table->traits.columns[index].referenced |= is_unique;
        if (is_unique && ks_sql_next_flag(sink))
            ks_push(r->arena, &whole, column->name);
    }
}

static void read_foreign_keys(struct reader *r)
{
    struct ks_sink *sink = r->sink;
    ks_mysql_query(sink,
                   "SELECT k.ordinal_position = 1, k.column_name, k.referenced_column_name,"
                   " k.constraint_name, k.referenced_table_schema, k.referenced_table_name"
                   " FROM information_schema.key_column_usage AS k"
                   " WHERE k.table_schema = %s AND k.table_name = %s"
                   " AND k.referenced_table_name IS NOT NULL"
                   " ORDER BY k.constraint_name, k.ordinal_position",
                   r->schema, r->name);
    struct ks_foreign_key *key = NULL;
    while (ks_sql_fetch(sink)) {
        if (ks_sql_next_flag(sink) || !key)
            key = ks_push(r->arena, &r->live->foreign_keys, {0});
        ks_push(r->arena, &key->columns, ks_sql_next_text(sink, r->arena));
        ks_push(r->arena, &key->parent_columns, ks_sql_next_text(sink, r->arena));
        key->name = ks_sql_next_text(sink, r->arena);
        key->parent_schema = ks_sql_next_text(sink, r->arena);
        key->parent_table = ks_sql_next_text(sink, r->arena);
        key->parent_id = ks_mysql_qualified(r->arena, key->parent_schema, key->parent_table);

        const char *line = line_of(r, "CONSTRAINT ", key->name);
        key->acts_on_delete = strstr(line, " ON DELETE CASCADE") || strstr(line, " ON DELETE SET");
        key->acts_on_update = strstr(line, " ON UPDATE CASCADE") || strstr(line, " ON UPDATE SET");
    }
}

const struct ks_live_table *ks_mysql_describe(struct ks_sink *sink, const char *schema,
                                              const char *name, struct ks_arena *arena)
{
    if (sink->status)
        return NULL;
    struct reader r = {
        .sink = sink,
        .arena = arena,
        .live = ks_new(arena, struct ks_live_table),
        .table = ks_new(arena, struct ks_mysql_table),
        .schema = ks_mysql_string(&sink->arena, schema ? schema : sink->link->database),
        .name = ks_mysql_string(&sink->arena, name),
    };
    if (!find_table(&r))
        return NULL;
    r.live->detail = r.table;
    r.table->is_mariadb = sink->link->is_mariadb;
    r.table->checks_parents_first =
        !r.table->is_mariadb && mysql_get_server_version(sink->link->connection) >= 90600;

    /* Read first: whatever changes while the rest is being read then shows at the first write. */
    ks_mysql_query(sink, "SHOW CREATE TABLE %s", r.live->id);
    r.table->creation = next_creation(sink, arena);
    read_triggers(&r);
    read_columns(&r);
    read_indexes(&r);
    struct ks_sql_traits *traits = &r.table->traits;
    traits->refers = strstr(r.table->creation, " FOREIGN KEY (");
    traits->may_be_referenced = true;
    traits->checked |= traits->refers || strstr(r.table->creation, " CHECK (");
    if (traits->refers)
        read_foreign_keys(&r);
    /* Each row is checked at once, so within a statement a child has to follow its parent. */
    ks_each(key, &r.live->foreign_keys)
        traits->watched |= strcmp(key->parent_id, r.live->id) == 0;
    return r.live;
}

static void expect_same(struct ks_sink *sink, const struct ks_live_table *live, bool is_same)
{
    if (!is_same)
        ks_sql_fail(sink, KS_STALE, "table \"%s\" has changed", live->name);
}

static void check_creation(struct ks_sink *sink, const struct ks_mysql_request *request)
{
    const char *known = ks_mysql_table(request->guarded)->creation;
    expect_same(sink, request->guarded, strcmp(next_creation(sink, &sink->arena), known) == 0);
}

static void check_triggers(struct ks_sink *sink, const struct ks_mysql_request *request)
{
    expect_same(sink, request->guarded,
                sink->link->found == ks_mysql_table(request->guarded)->trigger_count);
}

/* A transaction keeps the metadata lock of any table that it has read. */
void ks_mysql_guard(struct ks_sink *sink, const struct ks_live_table *live)
{
    struct ks_arena *arena = &sink->arena;
    ks_mysql_queue(sink, ks_format(arena, "SELECT 1 FROM %s LIMIT 0", live->id),
                   (struct ks_mysql_request){.guarded = live});
    ks_mysql_queue(sink, ks_format(arena, "SHOW CREATE TABLE %s", live->id),
                   (struct ks_mysql_request){.check = check_creation, .guarded = live});
    ks_mysql_queue(sink, triggers_query(arena, live),
                   (struct ks_mysql_request){.check = check_triggers, .guarded = live});
}
