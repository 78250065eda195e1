/* Reads a table from the catalogue, and later notices when it is no longer the same: a hash of what
 * was read is compared in every transaction, under a lock that keeps DDL away. */
#include "runtime/targets/postgres/parts.h"
#include "runtime/targets/postgres/stamps.h"

struct reader {
    struct ks_sink *sink;
    struct ks_arena *arena;
    struct ks_live_table *live;
    struct ks_pg_table *table;
    const char *subject;
};

/* Every query below starts with this. It is a constant wherever it can be, to be cheap to plan. */
static const char *subject(struct ks_arena *arena, const struct ks_pg_table *traits)
{
    const char *oid = ks_format(arena, "%" PRId64 "::oid", traits->oid);
    const char *tree =
        traits->partitioned
            ? ks_format(arena, "ARRAY(SELECT relid::oid FROM pg_partition_tree(%s))", oid)
            : ks_format(arena, "ARRAY[%s]", oid);
    return ks_format(arena, "WITH RECURSIVE subject (root, tree) AS %sMATERIALIZED (SELECT %s, %s)",
                     traits->partitioned ? "" : "NOT ", oid, tree);
}

/* Runs in every transaction, so it hashes rows' identities rather than working out traits. */
static const char signature[] =
    "encode(sha256(textsend(concat("
    " ARRAY(SELECT (attname, atttypid, atttypmod, attnotnull, atthasdef, attidentity,"
    "               attgenerated, attcollation)"
    "       FROM pg_attribute WHERE attrelid = root AND attnum > 0 ORDER BY attnum),"
    " ARRAY(SELECT (oid, relpersistence, relrowsecurity, relhasrules, relhassubclass,"
    "               relispartition, row_security_active(oid))"
    "       FROM pg_class WHERE oid = ANY (tree) ORDER BY oid),"
    " ARRAY(SELECT (indexrelid, indisvalid) FROM pg_index WHERE indrelid = ANY (tree)"
    "       ORDER BY indexrelid),"
    " ARRAY(SELECT oid FROM pg_constraint WHERE conrelid = ANY (tree) ORDER BY oid),"
    " ARRAY(SELECT p FROM pg_policy AS p WHERE polrelid = root ORDER BY oid),"
    " ARRAY(SELECT r FROM pg_rewrite AS r WHERE ev_class = root ORDER BY oid),"
    " ARRAY(SELECT (oid, tgtype, tgargs, tgqual,"
    "               (SELECT prosrc FROM pg_proc AS f WHERE f.oid = tgfoid AND NOT tgisinternal))"
    "       FROM pg_trigger WHERE tgrelid = ANY (tree) ORDER BY oid)"
    "))), 'hex')";

static const char traits_query[] =
    "SELECT c.unlogged, c.remote, c.rewritten, c.rewritten OR c.related OR t.any OR p.peeks, "
    "t.for_rows,"
    "       k.refers, k.referenced,"
    "       k.checks OR k.refers OR i.computes OR current_setting('server_encoding') <> 'UTF8',"
    "       k.late, p.peeks"
    " FROM subject,"
    " LATERAL (SELECT min(relname::text) FILTER (WHERE relpersistence <> 'p') AS unlogged,"
    "                 min(relname::text) FILTER (WHERE relkind = 'f') AS remote,"
    "                 bool_or(relhasrules OR row_security_active(oid)) AS rewritten,"
    "                 bool_or(oid = root AND (relispartition OR relhassubclass AND relkind = 'r'))"
    "                     AS related"
    "          FROM pg_class WHERE oid = ANY (tree)) AS c,"
    " LATERAL (SELECT count(*) > 0 AS any, bool_or(tgtype & 1 = 1) AS for_rows"
    "          FROM pg_trigger AS g WHERE tgrelid = ANY (tree) AND NOT tgisinternal"
    "          AND " KS_PG_STAMPED_COLUMN " IS NULL) AS t,"
    " LATERAL (SELECT bool_or(contype = 'f' AND conrelid = ANY (tree)) AS refers,"
    "                 bool_or(confrelid = ANY (tree)) AS referenced,"
    "                 bool_or(contype = 'c') AS checks,"
    "                 bool_or(contype = 't' OR contype <> 'f' AND condeferrable"
    "                         OR conrelid = ANY (tree) AND confrelid = ANY (tree)) AS late"
    "          FROM pg_constraint WHERE conrelid = ANY (tree) OR confrelid = ANY (tree)) AS k,"
    " LATERAL (SELECT count(*) > 0 AS peeks FROM pg_constraint AS c, pg_depend, pg_proc AS f"
    "          WHERE conrelid = ANY (tree) AND (classid, objid) = (c.tableoid, c.oid)"
    "          AND (refclassid, refobjid) = (f.tableoid, f.oid) AND provolatile <> 'i') AS p,"
    " LATERAL (SELECT bool_or(indexprs IS NOT NULL OR indpred IS NOT NULL) AS computes"
    "          FROM pg_index WHERE indrelid = ANY (tree)) AS i";

/* `resolved` goes down through domains and one array; each column's last step is its base. */
static const char columns_query[] =
    ", resolved (attnum, depth, type, modifier, brackets, domain, defaults) AS ("
    "  SELECT attnum, 0, atttypid, atttypmod, '', false, atthasdef FROM subject, pg_attribute"
    "  WHERE attrelid = root AND attnum > 0 AND NOT attisdropped"
    "  UNION ALL"
    "  SELECT attnum, depth + 1, inner_type.oid, greatest(modifier, t.typtypmod),"
    "         CASE t.typtype WHEN 'd' THEN brackets ELSE '[]' END, domain OR t.typtype = 'd',"
    "         defaults OR brackets = '' AND t.typdefaultbin IS NOT NULL"
    "  FROM resolved JOIN pg_type AS t ON t.oid = type JOIN pg_type AS inner_type"
    "  ON inner_type.oid = CASE t.typtype WHEN 'd' THEN t.typbasetype ELSE t.typelem END"
    "  WHERE t.typtype = 'd' OR inner_type.typarray = t.oid)"
    " SELECT DISTINCT ON (attnum) attname, format_type(atttypid, atttypmod),"
    "  format_type(type, modifier) || brackets, CASE WHEN t.typtype IN ('c', 'r', 'm')"
    "      AND t.typnamespace <> 'pg_catalog'::regnamespace THEN type END,"
    "  t.typtype = 'e', attnotnull,"
    "  defaults OR attidentity <> '', attidentity = 'a', attgenerated <> '',"
    "  EXISTS (SELECT FROM pg_index"
    "          WHERE indrelid = root AND indisprimary AND a.attnum = ANY (indkey)),"
    "  format_type(type, -1) || brackets, domain, modifier <> -1,"
    "  attidentity <> '' OR EXISTS (SELECT FROM pg_attrdef WHERE adrelid = root AND"
    "          adnum = a.attnum AND strpos(pg_get_expr(adbin, adrelid), 'nextval(') > 0),"
    "  (SELECT NOT collisdeterministic FROM pg_collation WHERE oid = attcollation),"
    "  EXISTS (SELECT FROM pg_index JOIN pg_attribute AS p ON p.attrelid = indrelid"
    "          WHERE indrelid = ANY (tree) AND p.attnum = ANY (indkey) AND p.attname = a.attname),"
    "  EXISTS (SELECT FROM pg_constraint WHERE confrelid = root AND a.attnum = ANY (confkey)),"
    "  attname::text IN (SELECT " KS_PG_STAMPED_COLUMN
    "          FROM pg_trigger AS g WHERE tgrelid = ANY (tree) AND NOT tgisinternal)"
    " FROM subject, resolved JOIN pg_attribute AS a USING (attnum)"
    " JOIN pg_type AS t ON t.oid = type"
    " WHERE attrelid = root ORDER BY attnum, depth DESC";

/* A row for each key of each constraint. The name is NULL unless the index compares that column
 * by plain equality. A partition's share of its table's index is left out. */
static const char constraints_query[] =
    "SELECT k.position = 1,"
    "  indrelid = root AND indisunique AND indimmediate AND indisvalid AND indpred IS NULL,"
    "  indnkeyatts, CASE WHEN NOT indisexclusion AND (k.collid = attcollation OR"
    "      (SELECT collisdeterministic FROM pg_collation WHERE oid = k.collid)) THEN attname END"
    " FROM subject, pg_index"
    " CROSS JOIN unnest(indkey::int2[], indcollation::oid[]) WITH ORDINALITY"
    "     AS k (attnum, collid, position)"
    " LEFT JOIN pg_attribute AS a ON attrelid = indrelid AND a.attnum = k.attnum"
    " WHERE indrelid = ANY (tree) AND (indisunique OR indisexclusion) AND k.position <= indnkeyatts"
    "  AND (indrelid = root OR NOT EXISTS (SELECT FROM pg_inherits WHERE inhrelid = indexrelid))"
    " ORDER BY indexrelid, k.position";

/* A row for each column of each foreign key. A partition stands for its table, at either end. */
static const char foreign_keys_query[] =
    "SELECT k.position = 1, own.attname, theirs.attname, conname, p.oid, nspname, relname,"
    "  condeferrable, confdeltype NOT IN ('a', 'r'), confupdtype NOT IN ('a', 'r')"
    " FROM subject, pg_constraint AS c"
    " JOIN pg_class AS p ON p.oid = coalesce(pg_partition_root(confrelid)::oid, confrelid)"
    " JOIN pg_namespace AS n ON n.oid = relnamespace"
    " CROSS JOIN unnest(conkey, confkey) WITH ORDINALITY AS k (own, theirs, position)"
    " JOIN pg_attribute AS own ON (own.attrelid, own.attnum) = (conrelid, k.own)"
    " JOIN pg_attribute AS theirs ON (theirs.attrelid, theirs.attnum) = (confrelid, k.theirs)"
    " WHERE conrelid = ANY (tree) AND contype = 'f' AND NOT EXISTS (SELECT FROM pg_constraint"
    "   AS whole WHERE whole.oid = c.conparentid AND whole.conrelid = ANY (tree))"
    " ORDER BY c.oid, k.position";

static const char *kind_name(char relkind)
{
    switch (relkind) {
    case 'v':
        return "a view";
    case 'm':
        return "a materialized view";
    case 'f':
        return "a foreign table";
    default:
        return "an index, sequence or type";
    }
}

/* Unlike SQL's own look-up, this leaves pg_catalog out unless the search path names it. */
static bool find_table(struct reader *r, const char *schema, const char *name)
{
    const char *schemas = schema ? ks_format(&r->sink->arena, "ARRAY[%s::name]",
                                             ks_pg_literal(&r->sink->arena, schema))
                                 : "current_schemas(false)";
    ks_pg_query(r->sink,
                "SELECT c.oid, nspname, relkind FROM pg_class AS c"
                " JOIN pg_namespace AS n ON n.oid = relnamespace"
                " WHERE relname = %s AND nspname = ANY (%s)"
                " ORDER BY array_position(%s, nspname) LIMIT 1",
                ks_pg_literal(&r->sink->arena, name), schemas, schemas);
    if (!ks_sql_fetch(r->sink))
        return false;
    r->table->oid = ks_sql_next_number(r->sink).i;
    r->live->schema = ks_sql_next_text(r->sink, r->arena);
    r->live->name = ks_strdup(r->arena, name);
    char kind = *ks_sql_next_text(r->sink, &r->sink->arena);
    r->table->partitioned = kind == 'p';
    if (kind != 'r' && kind != 'p')
        ks_sql_fail(r->sink, KS_FAULT, "\"%s\" is %s, and kspec writes only to tables", name,
                    kind_name(kind));
    return true;
}

/* Read first: whatever changes while the rest is being read then shows at the first write. */
static void read_signature(struct reader *r)
{
    ks_pg_query(r->sink, "%s SELECT %s FROM subject", r->subject, signature);
    if (ks_sql_fetch(r->sink))
        r->table->signature = ks_sql_next_text(r->sink, r->arena);
}

static void read_traits(struct reader *r)
{
    ks_pg_query(r->sink, "%s %s", r->subject, traits_query);
    if (!ks_sql_fetch(r->sink))
        return;
    const char *unlogged = ks_sql_next_text(r->sink, &r->sink->arena);
    const char *foreign = ks_sql_next_text(r->sink, &r->sink->arena);
    r->table->rewritten = ks_sql_next_flag(r->sink);
    r->table->traits.watched = ks_sql_next_flag(r->sink);
    r->table->traits.row_triggers = ks_sql_next_flag(r->sink);
    r->table->traits.refers = ks_sql_next_flag(r->sink);
    r->table->traits.referenced = ks_sql_next_flag(r->sink);
    r->table->traits.checked = ks_sql_next_flag(r->sink);
    r->table->traits.checked_late = ks_sql_next_flag(r->sink);
    r->table->traits.checks_read = ks_sql_next_flag(r->sink);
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

/* Returns the OID of its type if that has parts, or else 0. */
static int64_t read_column(struct reader *r, size_t index)
{
    struct ks_live_column *column = ks_push(r->arena, &r->live->columns, {0});
    column->name = ks_sql_next_text(r->sink, r->arena);
    column->type = ks_sql_next_text(r->sink, r->arena);
    column->base_type = ks_sql_next_text(r->sink, r->arena);
    int64_t with_parts = ks_sql_next_number(r->sink).i;
    column->is_enum = ks_sql_next_flag(r->sink);
    column->not_null = ks_sql_next_flag(r->sink);
    column->has_default = ks_sql_next_flag(r->sink);
    column->identity = ks_sql_next_flag(r->sink);
    column->generated = ks_sql_next_flag(r->sink);
    column->primary = ks_sql_next_flag(r->sink);
    r->table->traits.checked |= column->generated;

    struct ks_pg_column *type = &r->table->columns[index];
    struct ks_sql_column_traits *traits = &r->table->traits.columns[index];
    type->bare = ks_sql_next_text(r->sink, r->arena);
    type->domain = ks_sql_next_flag(r->sink);
    type->modified = ks_sql_next_flag(r->sink);
    traits->from_sequence = ks_sql_next_flag(r->sink);
    traits->folds = ks_sql_next_flag(r->sink);
    traits->indexed = ks_sql_next_flag(r->sink);
    traits->referenced = ks_sql_next_flag(r->sink);
    traits->stamped = ks_sql_next_flag(r->sink);
    r->table->traits.checked |= traits->stamped;
    return with_parts;
}

/* The server reads an amount in the locale's way: a point can separate thousands, and a currency
 * can have no cents. */
static void check_money(struct reader *r, const char *column)
{
    ks_pg_query(r->sink, "SELECT 1.25::money::text LIKE %s",
                ks_pg_literal(&r->sink->arena, "%1.25%"));
    if (ks_sql_fetch(r->sink) && !ks_sql_next_flag(r->sink))
        ks_sql_fail(
            r->sink, KS_FAULT,
            "column \"%s\" of table \"%s\" is money, and under this lc_monetary the server "
            "would misread 1.25: make the column numeric or, if the currency has two decimal "
            "places, use ALTER ROLE ... SET lc_monetary = 'C'",
            column, r->live->name);
}

static void read_columns(struct reader *r)
{
    ks_pg_query(r->sink, "%s %s", r->subject, columns_query);
    int count = PQntuples(r->sink->link->result);
    r->table->columns = ks_new_array(r->arena, struct ks_pg_column, count);
    r->table->traits.columns = ks_new_array(r->arena, struct ks_sql_column_traits, count);
    int64_t *with_parts = ks_new_array(&r->sink->arena, int64_t, count);
    for (size_t row = 0; ks_sql_fetch(r->sink); row++)
        with_parts[row] = read_column(r, row);
    for (int row = 0; row < count; row++)
        if (with_parts[row])
            r->live->columns.items[row].parts =
                ks_pg_read_parts(r->sink, with_parts[row], r->arena);
    ks_each(column, &r->live->columns)
        if (!strcmp(column->base_type, "money") || !strcmp(column->base_type, "money[]"))
            check_money(r, column->name);
}

static void read_constraints(struct reader *r)
{
    ks_pg_query(r->sink, "%s %s", r->subject, constraints_query);
    struct ks_strings *columns = NULL;
    while (ks_sql_fetch(r->sink)) {
        if (ks_sql_next_flag(r->sink) || !columns)
            columns = ks_push(r->arena, &r->table->traits.constraints, {0});
        bool arbiter = ks_sql_next_flag(r->sink);
        size_t key_count = (size_t)ks_sql_next_number(r->sink).i;
        const char *name = ks_sql_next_text(r->sink, r->arena);
        if (name)
            ks_push(r->arena, columns, name);
        if (arbiter && columns->count == key_count)
            ks_push(r->arena, &r->live->unique_keys, *columns);
    }
}

static void read_foreign_keys(struct reader *r)
{
    r->live->id = ks_format(r->arena, "%" PRId64, r->table->oid);
    if (!r->table->traits.refers)
        return;
    ks_pg_query(r->sink, "%s %s", r->subject, foreign_keys_query);
    struct ks_foreign_key *key = NULL;
    while (ks_sql_fetch(r->sink)) {
        if (ks_sql_next_flag(r->sink) || !key)
            key = ks_push(r->arena, &r->live->foreign_keys, {0});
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
}

const struct ks_live_table *ks_pg_describe(struct ks_sink *sink, const char *schema,
                                           const char *name, struct ks_arena *arena)
{
    struct reader r = {
        .sink = sink,
        .arena = arena,
        .live = ks_new(arena, struct ks_live_table),
        .table = ks_new(arena, struct ks_pg_table),
    };
    if (!find_table(&r, schema, name))
        return NULL;
    r.live->detail = r.table;
    r.subject = subject(&sink->arena, r.table);
    read_signature(&r);
    read_traits(&r);
    read_columns(&r);
    read_constraints(&r);
    read_foreign_keys(&r);
    ks_pg_read_policies(sink, r.live, arena);
    return r.live;
}

void ks_pg_guard(struct ks_sink *sink, const struct ks_live_table *live)
{
    struct ks_arena *arena = &sink->arena;
    const struct ks_pg_table *traits = ks_pg_table(live);
    const char *table = ks_sql_table(arena, live->schema, live->name);
    struct ks_pg_command command = {
        .sql = ks_format(arena, "LOCK TABLE ONLY %s IN ROW EXCLUSIVE MODE", table),
        .otherwise = KS_STALE,
        .complaint = ks_format(arena, "table \"%s\" has changed", live->name),
    };
    ks_pg_queue(sink, command);
    command.sql = ks_format(arena, "%s SELECT FROM subject WHERE root = %s::regclass AND %s = %s",
                            subject(arena, traits), ks_pg_literal(arena, table), signature,
                            ks_pg_literal(arena, traits->signature));
    command.tag = "SELECT 1";
    ks_pg_queue(sink, command);
}
