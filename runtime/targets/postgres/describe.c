/* Reads tables from the catalogue, any number of them in one round trip. Each query below is about
 * the tables in `subject`, and each row that it gives starts with the `place` of its table among
 * those asked for. What few tables have, such as policies, takes one more round trip for all.
 *
 * Nothing here locks a partition, so one that is being dropped or rebuilt holds nothing up. */
#include <jansson.h>

#include "runtime/targets/postgres/guard.h"
#include "runtime/targets/postgres/parts.h"
#include "runtime/targets/postgres/stamps.h"

enum {
    TABLES_A_QUERY = 100 /* few enough for any statement_timeout that would let a batch through */
};

/* Of one table. */
struct reader {
    struct ks_sink *sink;
    struct ks_arena *arena;
    const char *name;
    struct ks_live_table *live; /* NULL until it is found */
    struct ks_pg_table *table;

    /* An item for each column. */
    KS_LIST(struct ks_pg_column) types;
    KS_LIST(struct ks_sql_column_traits) column_traits;
    KS_LIST(int64_t) types_with_parts; /* the OID, or 0 */
};

/* Unlike SQL's own look-up, this leaves pg_catalog out unless the search path names it. `tree` is
 * the table and all its partitions. */
static const char subject[] =
    "WITH RECURSIVE subject (place, root, root_schema, root_kind, tree) AS MATERIALIZED ("
    " SELECT place, c.*, ARRAY(WITH RECURSIVE family (oid) AS (SELECT c.oid UNION ALL"
    "     SELECT inhrelid FROM family, pg_inherits WHERE inhparent = family.oid AND relkind = 'p')"
    "   TABLE family)"
    " FROM (VALUES %s) AS wanted (place, name, schemas), LATERAL ("
    "   SELECT c.oid, nspname, relkind FROM pg_class AS c"
    "   JOIN pg_namespace AS n ON n.oid = relnamespace"
    "   WHERE relname = name AND nspname = ANY (schemas)"
    "   ORDER BY array_position(schemas, nspname) LIMIT 1) AS c) %s";

static const char table_query[] = "SELECT place, root, root_schema, root_kind, %s FROM subject";

static const char partitions_query[] =
    "SELECT place, p.oid, %s FROM subject, unnest(tree) AS member, pg_class AS p"
    " WHERE p.oid = member AND member <> root";

/* A partition's copy of its table's trigger is judged with the original. */
static const char traits_query[] =
    "SELECT place, c.unlogged, c.remote, c.rewritten,"
    "       c.rewritten OR c.related OR t.any OR p.peeks, t.for_rows,"
    "       k.refers, k.referenced,"
    "       k.checks OR k.refers OR i.computes OR current_setting('server_encoding') <> 'UTF8',"
    "       k.late, k.own, p.peeks, k.cascades"
    " FROM subject,"
    " LATERAL (SELECT min(relname::text) FILTER (WHERE relpersistence <> 'p') AS unlogged,"
    "                 min(relname::text) FILTER (WHERE relkind = 'f') AS remote,"
    "                 bool_or(relhasrules OR row_security_active(oid)) AS rewritten,"
    "                 bool_or(oid = root AND (relispartition OR relhassubclass AND relkind = 'r'))"
    "                     AS related"
    "          FROM pg_class WHERE oid = ANY (tree)) AS c,"
    " LATERAL (SELECT count(*) > 0 AS any, bool_or(tgtype & 1 = 1) AS for_rows"
    "          FROM pg_trigger AS g WHERE tgrelid = ANY (tree) AND NOT tgisinternal"
    "          AND CASE tgrelid WHEN root THEN " KS_PG_STAMPED_COLUMN " IS NULL"
    "              ELSE tgparentid = 0 END) AS t,"
    " LATERAL (SELECT bool_or(contype = 'f' AND conrelid = ANY (tree)) AS refers,"
    "                 bool_or(confrelid = ANY (tree)) AS referenced,"
    "                 count(*) FILTER (WHERE confrelid = root AND conrelid <> ALL (tree)"
    "                     AND conparentid = 0 AND confdeltype NOT IN ('a', 'r')) AS cascades,"
    "                 bool_or(contype = 'c') AS checks,"
    "                 bool_or(contype = 't' OR contype <> 'f' AND condeferrable) AS late,"
    "                 bool_or(conrelid = ANY (tree) AND confrelid = ANY (tree)) AS own"
    "          FROM pg_constraint WHERE conrelid = ANY (tree) OR confrelid = ANY (tree)) AS k,"
    " LATERAL (SELECT count(*) > 0 AS peeks FROM pg_constraint AS c, pg_depend, pg_proc AS f"
    "          WHERE conrelid = ANY (tree) AND (classid, objid) = (c.tableoid, c.oid)"
    "          AND (refclassid, refobjid) = (f.tableoid, f.oid) AND provolatile <> 'i') AS p,"
    " LATERAL (SELECT bool_or(indexprs IS NOT NULL OR indpred IS NOT NULL) AS computes"
    "          FROM pg_index WHERE indrelid = ANY (tree)) AS i";

/* `resolved` goes down through domains and one array; each column's last step is its base. */
static const char columns_query[] =
    ", resolved (place, attnum, depth, type, modifier, brackets, domain, defaults) AS ("
    "  SELECT place, attnum, 0, atttypid, atttypmod, '', false, atthasdef"
    "  FROM subject, pg_attribute WHERE attrelid = root AND attnum > 0 AND NOT attisdropped"
    "  UNION ALL"
    "  SELECT place, attnum, depth + 1, inner_type.oid, greatest(modifier, t.typtypmod),"
    "         CASE t.typtype WHEN 'd' THEN brackets ELSE '[]' END, domain OR t.typtype = 'd',"
    "         defaults OR brackets = '' AND t.typdefaultbin IS NOT NULL"
    "  FROM resolved JOIN pg_type AS t ON t.oid = type JOIN pg_type AS inner_type"
    "  ON inner_type.oid = CASE t.typtype WHEN 'd' THEN t.typbasetype ELSE t.typelem END"
    "  WHERE t.typtype = 'd' OR inner_type.typarray = t.oid)"
    " SELECT DISTINCT ON (place, attnum) place, attname, format_type(atttypid, atttypmod),"
    "  format_type(type, modifier) || brackets, CASE WHEN t.typtype IN ('c', 'r', 'm')"
    "      AND t.typnamespace <> 'pg_catalog'::regnamespace THEN type END,"
    "  t.typtype = 'e', attnotnull,"
    "  defaults OR attidentity <> '', attidentity = 'a', "
    "  attgenerated <> '' OR root_kind = 'v' AND pg_relation_is_updatable(root, false) <> 0"
    "      AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = root AND tgtype & 64 = 64)"
    "      AND NOT EXISTS (SELECT FROM pg_rewrite WHERE ev_class = root AND ev_type <> '1')"
    "      AND NOT pg_column_is_updatable(root, attnum, false),"
    "  EXISTS (SELECT FROM pg_index"
    "          WHERE indrelid = root AND indisprimary AND a.attnum = ANY (indkey)),"
    "  format_type(type, -1) || brackets, domain, modifier <> -1,"
    "  attidentity <> '' OR EXISTS (SELECT FROM pg_attrdef WHERE adrelid = root AND"
    "          adnum = a.attnum AND strpos(pg_get_expr(adbin, adrelid), 'nextval(') > 0),"
    "  (SELECT NOT collisdeterministic FROM pg_collation WHERE oid = attcollation),"
    "  EXISTS (SELECT FROM pg_index JOIN pg_attribute AS p ON p.attrelid = indrelid"
    "          WHERE indrelid = ANY (tree) AND p.attnum = ANY (indkey) AND p.attname = a.attname),"
    "  (root, attnum) IN (SELECT confrelid, unnest(confkey) FROM pg_constraint),"
    "  nullif(nullif(attcollation, 0), t.typcollation)::regcollation::text,"
    "  CASE t.typtype WHEN 'e' THEN"
    "      (SELECT json_agg(enumlabel) FROM pg_enum WHERE enumtypid = t.oid) END,"
    "  EXISTS (SELECT FROM pg_partitioned_table"
    "          WHERE partrelid = root AND partstrat <> 'h' AND a.attnum = ANY (partattrs)),"
    "  attname::text IN (SELECT " KS_PG_STAMPED_COLUMN
    "          FROM pg_trigger AS g WHERE tgrelid = root AND NOT tgisinternal),"
    "  (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef"
    "   WHERE (adrelid, adnum) = (root, a.attnum)),"
    "  NOT attnotnull AND (SELECT bool_and(to_jsonb(i) -> 'indnullsnotdistinct' = 'true')"
    "          FROM pg_index AS i WHERE indrelid = root AND indisunique"
    "          AND a.attnum = ANY (indkey))"
    " FROM subject JOIN resolved USING (place) JOIN pg_attribute AS a USING (attnum)"
    " JOIN pg_type AS t ON t.oid = type"
    " WHERE attrelid = root ORDER BY place, attnum, depth DESC";

/* A row for each key of each constraint. The name is NULL unless the index compares that column
 * by plain equality. A partition's share of its table's index is left out. */
static const char constraints_query[] =
    "SELECT place, k.position = 1,"
    "  indrelid = root AND indisunique AND indimmediate AND indisvalid AND indpred IS NULL,"
    "  indnkeyatts, CASE WHEN NOT indisexclusion AND (k.collid = attcollation OR"
    "      (SELECT collisdeterministic FROM pg_collation WHERE oid = k.collid)) THEN attname END"
    " FROM subject, pg_index"
    " CROSS JOIN unnest(indkey::int2[], indcollation::oid[]) WITH ORDINALITY"
    "     AS k (attnum, collid, position)"
    " LEFT JOIN pg_attribute AS a ON attrelid = indrelid AND a.attnum = k.attnum"
    " WHERE indrelid = ANY (tree) AND (indisunique OR indisexclusion) AND k.position <= indnkeyatts"
    "  AND (indrelid = root OR NOT EXISTS (SELECT FROM pg_inherits WHERE inhrelid = indexrelid))"
    " ORDER BY place, indexrelid, k.position";

/* A row for each column of each foreign key. A partition stands for its table, at either end. */
static const char foreign_keys_query[] =
    "SELECT place, k.position = 1, own.attname, theirs.attname, conname, p.oid, nspname, relname,"
    "  condeferrable, confdeltype NOT IN ('a', 'r'), confupdtype NOT IN ('a', 'r')"
    " FROM subject, pg_constraint AS c"
    " JOIN pg_class AS p ON p.oid = coalesce(pg_partition_root(confrelid)::oid, confrelid)"
    " JOIN pg_namespace AS n ON n.oid = relnamespace"
    " CROSS JOIN unnest(conkey, confkey) WITH ORDINALITY AS k (own, theirs, position)"
    " JOIN pg_attribute AS own ON (own.attrelid, own.attnum) = (conrelid, k.own)"
    " JOIN pg_attribute AS theirs ON (theirs.attrelid, theirs.attnum) = (confrelid, k.theirs)"
    " WHERE conrelid = ANY (tree) AND contype = 'f' AND NOT EXISTS (SELECT FROM pg_constraint"
    "   AS whole WHERE whole.oid = c.conparentid AND whole.conrelid = ANY (tree))"
    " ORDER BY place, c.oid, k.position";

static const char *kind_name(char relkind)
{
    switch (relkind) {
    case 'm':
        return "a materialized view";
    case 'f':
        return "a foreign table";
    default:
        return "an index, sequence or type";
    }
}

static void read_table(struct reader *r)
{
    r->table = ks_new(r->arena, struct ks_pg_table);
    r->table->oid = ks_sql_next_number(r->sink).i;
    r->live = ks_new(r->arena, struct ks_live_table);
    r->live->schema = ks_sql_next_text(r->sink, r->arena);
    r->live->name = ks_strdup(r->arena, r->name);
    r->live->id = ks_format(r->arena, "%" PRId64, r->table->oid);
    r->live->detail = r->table;
    char kind = *ks_sql_next_text(r->sink, &r->sink->arena);
    r->table->partitioned = kind == 'p';
    r->table->signature = ks_sql_next_text(r->sink, r->arena);
    r->table->is_view = kind == 'v';
    if (kind != 'r' && kind != 'p' && kind != 'v')
        ks_sql_fail(r->sink, KS_FAULT, "\"%s\" is %s, and kspec writes only to tables and views",
                    r->name, kind_name(kind));
}

static void read_partition(struct reader *r)
{
    const char *oid = ks_sql_next_text(r->sink, &r->sink->arena);
    ks_map_set(&r->table->partitions, r->arena, oid, ks_sql_next_text(r->sink, r->arena));
}

static void read_traits(struct reader *r)
{
    const char *unlogged = ks_sql_next_text(r->sink, &r->sink->arena);
    const char *foreign = ks_sql_next_text(r->sink, &r->sink->arena);
    r->table->rewritten = ks_sql_next_flag(r->sink);
    r->table->traits.watched = ks_sql_next_flag(r->sink);
    r->table->traits.row_triggers = ks_sql_next_flag(r->sink);
    r->table->traits.refers = ks_sql_next_flag(r->sink);
    r->table->traits.referenced = ks_sql_next_flag(r->sink);
    r->table->traits.checked = ks_sql_next_flag(r->sink);
    r->table->traits.checked_late = ks_sql_next_flag(r->sink);
    r->table->traits.own_parent = ks_sql_next_flag(r->sink);
    r->table->traits.checks_read = ks_sql_next_flag(r->sink);
    r->table->traits.cascades = (int)ks_sql_next_number(r->sink).i;
    if (unlogged)
        ks_sql_fail(r->sink, KS_FAULT,
                    "table \"%s\" is unlogged, so a crash would empty it after its records were "
                    "counted as written: use ALTER TABLE ... SET LOGGED",
                    unlogged);
    if (foreign)
        ks_sql_fail(
            r->sink, KS_FAULT,
            "partition \"%s\" of table \"%s\" is a foreign table, whose rows would not commit "
            "together with their offsets: use ALTER TABLE ... DETACH PARTITION",
            foreign, r->live->name);
}

static struct ks_strings read_labels(struct reader *r)
{
    struct ks_strings labels = {0};
    const char *text = ks_sql_next_text(r->sink, &r->sink->arena);
    json_t *list = text ? json_loads(text, 0, NULL) : NULL;
    for (size_t i = 0; i < json_array_size(list); i++)
        ks_push(r->arena, &labels, ks_strdup(r->arena, json_string_value(json_array_get(list, i))));
    json_decref(list);
    return labels;
}

static void read_column(struct reader *r)
{
    struct ks_live_column *column = ks_push(r->arena, &r->live->columns, {0});
    column->name = ks_sql_next_text(r->sink, r->arena);
    column->type = ks_sql_next_text(r->sink, r->arena);
    column->base_type = ks_sql_next_text(r->sink, r->arena);
    ks_push(&r->sink->arena, &r->types_with_parts, ks_sql_next_number(r->sink).i);
    column->is_enum = ks_sql_next_flag(r->sink);
    column->not_null = ks_sql_next_flag(r->sink);
    column->has_default = ks_sql_next_flag(r->sink);
    column->identity = ks_sql_next_flag(r->sink);
    column->generated = ks_sql_next_flag(r->sink);
    column->primary = ks_sql_next_flag(r->sink);
    r->table->traits.checked |= column->generated;

    struct ks_pg_column *type = ks_push(r->arena, &r->types, {0});
    struct ks_sql_column_traits *traits = ks_push(r->arena, &r->column_traits, {0});
    r->table->columns = r->types.items;
    r->table->traits.columns = r->column_traits.items;
    type->bare = ks_sql_next_text(r->sink, r->arena);
    type->domain = ks_sql_next_flag(r->sink);
    type->modified = ks_sql_next_flag(r->sink);
    traits->from_sequence = ks_sql_next_flag(r->sink);
    traits->folds = ks_sql_next_flag(r->sink);
    traits->indexed = ks_sql_next_flag(r->sink);
    traits->referenced = ks_sql_next_flag(r->sink);
    type->collation = ks_sql_next_text(r->sink, r->arena);
    column->labels = read_labels(r);
    type->partitions = ks_sql_next_flag(r->sink);
    traits->stamped = ks_sql_next_flag(r->sink);
    r->table->traits.checked |= traits->stamped;
    type->fallback = ks_sql_next_text(r->sink, r->arena);
    if (ks_sql_next_flag(r->sink))
        ks_push(r->arena, &r->live->quirks, {"null-key", column->name});
}

static void read_constraint_key(struct reader *r)
{
    __auto_type constraints = &r->table->traits.constraints;
    if (ks_sql_next_flag(r->sink))
        ks_push(r->arena, constraints, {0});
    struct ks_strings *columns = &constraints->items[constraints->count - 1];
    bool arbiter = ks_sql_next_flag(r->sink);
    size_t key_count = (size_t)ks_sql_next_number(r->sink).i;
    const char *name = ks_sql_next_text(r->sink, r->arena);
    if (name)
        ks_push(r->arena, columns, name);
    if (arbiter && columns->count == key_count)
        ks_push(r->arena, &r->live->unique_keys, *columns);
}

static void read_foreign_key_column(struct reader *r)
{
    if (ks_sql_next_flag(r->sink))
        ks_push(r->arena, &r->live->foreign_keys, {0});
    struct ks_foreign_key *key = &r->live->foreign_keys.items[r->live->foreign_keys.count - 1];
    ks_push(r->arena, &key->columns, ks_sql_next_text(r->sink, r->arena));
    ks_push(r->arena, &key->parent_columns, ks_sql_next_text(r->sink, r->arena));
    key->name = ks_sql_next_text(r->sink, r->arena);
    key->parent_id = ks_sql_next_text(r->sink, r->arena);
    key->parent_schema = ks_sql_next_text(r->sink, r->arena);
    key->parent_table = ks_sql_next_text(r->sink, r->arena);
    key->deferrable = ks_sql_next_flag(r->sink);
    key->acts_on_delete = ks_sql_next_flag(r->sink);
    key->acts_on_update = ks_sql_next_flag(r->sink);
}

/* A query, and who reads its rows. */
struct question {
    const char *sql;
    void (*read_row)(struct reader *r);
    struct reader *readers;
};

static void read_rows(const PGresult *answer, void *context)
{
    (void)answer;
    const struct question *question = context;
    struct ks_sink *sink = question->readers->sink;
    while (ks_sql_fetch(sink)) {
        struct reader *r = &question->readers[ks_sql_next_number(sink).i];
        if (r->live || question->read_row == read_table) /* or it has only just been created */
            question->read_row(r);
    }
}

/* The signatures come first: whatever changes while the rest is read shows at the first write. */
static void ask_about(struct ks_sink *sink, const char *wanted, struct reader *readers)
{
    struct ks_arena *arena = &sink->arena;
    const struct question questions[] = {
        {ks_format(arena, table_query, ks_pg_table_signature), read_table, readers},
        {ks_format(arena, partitions_query, ks_pg_partition_signature), read_partition, readers},
        {traits_query, read_traits, readers},
        {columns_query, read_column, readers},
        {constraints_query, read_constraint_key, readers},
        {foreign_keys_query, read_foreign_key_column, readers},
    };
    for (size_t i = 0; i < KS_COUNT(questions); i++)
        ks_pg_queue(sink, (struct ks_pg_command){
                              .sql = ks_format(arena, subject, wanted, questions[i].sql),
                              .read = read_rows,
                              .context = ks_copy(arena, &questions[i], sizeof questions[i])});
}

static const char *wanted_row(struct ks_arena *arena, size_t place,
                              const struct ks_table_request *request)
{
    const char *schemas =
        request->schema ? ks_format(arena, "ARRAY[%s::name]", ks_pg_literal(arena, request->schema))
                        : "current_schemas(false)";
    return ks_format(arena, "(%zu, %s::name, %s)", place, ks_pg_literal(arena, request->name),
                     schemas);
}

/* The server reads an amount in the locale's way: a point can separate thousands, and a currency
 * can have no cents. */
static void check_money(struct reader *r, const char *column)
{
    ks_pg_queue(r->sink,
                (struct ks_pg_command){
                    .sql = "SELECT WHERE 1.25::money::text LIKE '%1.25%'",
                    .tag = "SELECT 1",
                    .otherwise = KS_FAULT,
                    .complaint = ks_format(
                        &r->sink->arena,
                        "column \"%s\" of table \"%s\" is money, and under this lc_monetary the "
                        "server would misread 1.25: make the column numeric or, if the currency "
                        "has two decimal places, use ALTER ROLE ... SET lc_monetary = 'C'",
                        column, r->name)});
}

static void ask_further(struct reader *r)
{
    for (size_t i = 0; i < r->live->columns.count; i++) {
        struct ks_live_column *column = &r->live->columns.items[i];
        if (r->types_with_parts.items[i])
            ks_pg_ask_parts(r->sink, r->types_with_parts.items[i], r->arena, &column->parts);
        if (!strcmp(column->base_type, "money") || !strcmp(column->base_type, "money[]"))
            check_money(r, column->name);
    }
    if (r->table->is_view)
        ks_pg_ask_view(r->sink, r->live, r->table, r->arena);
    ks_pg_ask_policies(r->sink, r->live, r->arena);
}

void ks_pg_describe_all(struct ks_sink *sink, struct ks_table_request *requests, size_t count)
{
    struct ks_arena *arena = &sink->arena;
    struct reader *readers = ks_new_array(arena, struct reader, count);
    struct ks_strings wanted = {0};
    ks_pg_execute(sink, "SET LOCAL jit = off"); /* the planner takes these queries for huge */
    for (size_t i = 0; i < count; i++) {
        readers[i] = (struct reader){sink, requests[i].arena, .name = requests[i].name};
        ks_push(arena, &wanted, wanted_row(arena, i, &requests[i]));
        if (wanted.count == TABLES_A_QUERY || i + 1 == count) {
            ask_about(sink, ks_join(arena, &wanted, ", "), readers);
            wanted.count = 0;
        }
    }
    ks_pg_wait(sink);
    for (size_t i = 0; i < count && !sink->status; i++) {
        requests[i].live = readers[i].live;
        if (readers[i].live)
            ask_further(&readers[i]);
    }
    ks_pg_wait(sink);
}

const struct ks_live_table *ks_pg_describe(struct ks_sink *sink, const char *schema,
                                           const char *name, struct ks_arena *arena)
{
    struct ks_table_request request = {schema, name, .arena = arena};
    ks_pg_describe_all(sink, &request, 1);
    return request.live;
}
