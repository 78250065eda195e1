/* PostgreSQL's privileges: which a role lacks, and which a plan's statements need. */
#include "compiler/targets/access.h"

#include <string.h>

#include "runtime/targets/postgres/indexing.h"
#include "runtime/targets/postgres/link.h"

/* Grants on columns count only beside one that lets the sink lock the whole table. A table that a
 * foreign key refers to is emptied with DELETE. */
static const char table_query[] =
    "WITH t AS (SELECT c.oid, relowner, relnamespace, quote_ident(nspname) AS home,"
    "    quote_ident(nspname) || '.' || quote_ident(relname) AS label,"
    "    has_table_privilege(c.oid, 'INSERT, UPDATE, DELETE, TRUNCATE') AS locks"
    "  FROM pg_class AS c JOIN pg_namespace AS n ON n.oid = relnamespace WHERE c.oid = %" PRId64
    "::oid),"
    " missing AS (SELECT need, granted, CASE WHEN locks AND need IN ('SELECT', 'INSERT', 'UPDATE')"
    "      THEN has_any_column_privilege(oid, need) ELSE false END AS by_column"
    "  FROM t, (VALUES ('SELECT', 'SELECT'), ('INSERT', 'INSERT'), ('UPDATE', 'UPDATE'),"
    "    ('DELETE', 'DELETE'), ('TRUNCATE', %s)) AS p (need, granted)"
    "  WHERE NOT has_table_privilege(oid, granted))"
    " SELECT need COLLATE \"C\", NULL::name, granted || ' ON ' || label FROM t, missing"
    "  WHERE NOT by_column"
    " UNION SELECT need, attname, need || ' (' || quote_ident(attname) || ') ON ' || label"
    "  FROM missing, t JOIN pg_attribute ON attrelid = t.oid"
    "  WHERE by_column AND attnum > 0 AND NOT attisdropped"
    "    AND NOT has_column_privilege(t.oid, attnum, need)"
    " UNION SELECT 'sequence', attname,"
    "    'USAGE ON SEQUENCE ' || (pg_identify_object(s.tableoid, s.oid, 0)).identity"
    "  FROM t JOIN pg_attrdef AS d ON adrelid = t.oid"
    "  JOIN pg_attribute ON attrelid = t.oid AND attnum = adnum"
    "  JOIN pg_depend ON classid = 'pg_attrdef'::regclass AND objid = d.oid"
    "    AND refclassid = 'pg_class'::regclass JOIN pg_class AS s ON s.oid = refobjid"
    "  WHERE CASE WHEN s.relkind = 'S' THEN NOT has_sequence_privilege(s.oid, 'USAGE, UPDATE') END"
    " UNION SELECT 'USAGE', NULL, 'USAGE ON SCHEMA ' || home FROM t"
    "  WHERE NOT has_schema_privilege(relnamespace, 'USAGE')"
    " UNION SELECT 'ownership', NULL, NULL FROM t WHERE NOT pg_has_role(relowner, 'USAGE')"
    " ORDER BY 1, 2, 3";

/* For a table that is not there. Only a superuser can install bloom. */
static const char schema_query[] =
    "WITH n AS (SELECT oid, nspname FROM pg_namespace"
    "           WHERE nspname = coalesce(%s, current_schema()))"
    " SELECT need COLLATE \"C\", NULL, need || ' ON SCHEMA ' || quote_ident(nspname)"
    "  FROM n, unnest(ARRAY['USAGE', 'CREATE']) AS need WHERE NOT has_schema_privilege(oid, need)"
    " UNION SELECT 'schema', NULL, NULL WHERE NOT EXISTS (SELECT FROM n)"
    " UNION SELECT 'bloom', NULL, NULL"
    "  WHERE NOT EXISTS (SELECT FROM pg_extension WHERE extname = 'bloom')"
    "    AND NOT (current_setting('is_superuser')::boolean"
    "             AND EXISTS (SELECT FROM pg_available_extensions WHERE name = 'bloom'))"
    " ORDER BY 1";

static enum ks_status find_lacks(struct ks_sink *sink, const struct use *use,
                                 struct ks_arena *arena, struct lacks *out, struct ks_error *error)
{
    const struct ks_pg_table *table = use->live ? ks_pg_table(use->live) : NULL;
    ks_sql_start(sink, error);
    if (table)
        ks_pg_query(sink, table_query, table->oid,
                    table->traits.referenced ? "'DELETE'" : "'TRUNCATE'");
    else
        ks_pg_query(sink, schema_query, ks_pg_literal(&sink->arena, use->schema));
    while (ks_sql_fetch(sink)) {
        struct lack *lack = ks_push(arena, out, {0});
        lack->need = ks_sql_next_text(sink, arena);
        lack->column = ks_sql_next_text(sink, arena);
        lack->grant = ks_sql_next_text(sink, arena);
    }
    return ks_sql_end(sink);
}

/* A bit for each of `needs`. */
enum {
    SELECT = 1 << 0,
    INSERT = 1 << 1,
    UPDATE = 1 << 2,
    DELETE = 1 << 3,
    TRUNCATE = 1 << 4,
    USAGE = 1 << 5,
    CREATE = 1 << 6,
    SEQUENCE = 1 << 7,
    OWNERSHIP = 1 << 8,
    SCHEMA = 1 << 9,
    BLOOM = 1 << 10,

    ON_TABLE = SELECT | INSERT | UPDATE | DELETE | TRUNCATE,
};

/* Those that no GRANT supplies have words of their own. */
static const struct need {
    const char *name, *why, *help;
} needs[] = {
    {.name = "SELECT"},
    {.name = "INSERT"},
    {.name = "UPDATE"},
    {.name = "DELETE"},
    {.name = "TRUNCATE"},
    {.name = "USAGE"},
    {.name = "CREATE"},
    {.name = "sequence"},
    {"ownership", "cannot evolve, because the role does not own it",
     "make the role its owner with ALTER TABLE ... OWNER TO, or remove `evolve`"},
    {"schema", "cannot be created, because there is no schema for it",
     "create the schema, and name it in sink.schema or on the role's search path"},
    {"bloom", "cannot be created, because indexing.cluster needs the extension bloom",
     "have a superuser run `CREATE EXTENSION bloom` in this database"},
};

/* What a method's statements take: with any column, with a key, and with another that they set. */
static const struct {
    int any, key, other;
} by_method[] = {
    [KS_SQL_INSERT] = {0, INSERT, INSERT},
    [KS_SQL_INSERT_NEW] = {0, INSERT | SELECT, INSERT},
    [KS_SQL_INSERT_ABSENT] = {0, INSERT | SELECT, INSERT},
    [KS_SQL_UPSERT] = {0, INSERT | SELECT, INSERT | SELECT | UPDATE},
    [KS_SQL_UPDATE_OR_INSERT] = {0, INSERT | SELECT, INSERT | UPDATE},
    [KS_SQL_UPDATE] = {0, SELECT, UPDATE},
    [KS_SQL_DELETE] = {DELETE, SELECT, 0},
    [KS_SQL_TRUNCATE] = {TRUNCATE, 0, 0},
};

/* `column` is NULL for the table as a whole, here and below. */
static int write_needs(struct compilation *c, const struct write *write, const char *column)
{
    enum ks_sql_method method =
        ks_sql_method(&ks_postgres_dialect, plan_describe_write(c, write), write->table->live);
    int found = write->by_delete ? DELETE : by_method[method].any;
    bool fills = false;
    for (size_t i = 0; i < write->cells.count; i++) {
        const struct cell *cell = &write->cells.items[i];
        if (column && strcmp(cell->column->name, column) != 0)
            continue;
        fills = true;
        found |= i < write->key_count ? by_method[method].key : by_method[method].other;
        found |= (int)i == write->newer_by || cell->guarded ? SELECT : 0;
    }
    return found | (!fills && by_method[method].key & INSERT ? SEQUENCE : 0);
}

static bool needs_bloom(const struct table *table)
{
    if (table->indexing)
        ks_each(entry, &table->indexing->cluster)
            if (ks_pg_bloom_takes(entry->column->wire))
                return true;
    return false;
}

static int use_needs(struct compilation *c, const struct plan *plan, const struct use *use,
                     const char *column)
{
    int found = USAGE | (use->live ? 0 : CREATE | SCHEMA);
    if (use->kind != USE_ROWS)
        return found | (use->kind == USE_OFFSETS ? SELECT | INSERT | UPDATE : INSERT | SEQUENCE);
    ks_each(write, &use->table->writes)
        found |= write_needs(c, *write, column);
    return found | (plan->spec->sink.evolve.value ? OWNERSHIP : 0) |
           (!use->live && needs_bloom(use->table) ? BLOOM : 0);
}

static const struct need *need_among(int bits, const char *name)
{
    for (size_t i = 0; i < KS_COUNT(needs); i++)
        if (bits & 1 << i && strcmp(needs[i].name, name) == 0)
            return &needs[i];
    return NULL;
}

static void judge(struct compilation *c, const struct plan *plan, const struct use *use,
                  const struct lacks *lacks)
{
    struct ks_strings grants = {0};
    ks_each(lack, lacks) {
        const struct need *need = need_among(use_needs(c, plan, use, lack->column), lack->need);
        if (need && need->why)
            diag_error(c, use->span, DIAG_PRIVILEGE, "table \"%s\" %s", use->name, need->why)
                ->help = need->help;
        else if (need && lack->grant)
            ks_push(&c->arena, &grants, ks_format(&c->arena, "GRANT %s TO <role>;", lack->grant));
    }
    if (grants.count)
        diag_help(c,
                  diag_error(c, use->span, DIAG_PRIVILEGE, "the role may not %s table \"%s\"",
                             use->live ? "write to" : "create", use->name),
                  "%s\n%s",
                  use->live ? "grant what it lacks:"
                            : "have it created as `kspec plan --sql` prints it, or grant this:",
                  ks_join(&c->arena, &grants, "\n"));
}

static void add_sequences(struct compilation *c, const struct plan *plan, const struct use *use,
                          struct ks_strings *parts)
{
    ks_each(column, &use->live->columns)
        if (column->has_default && !column->identity && !column->generated &&
            use_needs(c, plan, use, column->name) & SEQUENCE) {
            ks_push(&c->arena, parts, "USAGE on any sequence behind a default");
            return;
        }
}

static const char *explain(struct compilation *c, const struct plan *plan, const struct use *use)
{
    int bits = use_needs(c, plan, use, NULL);
    struct ks_strings names = {0}, parts = {0};
    for (size_t i = 0; i < KS_COUNT(needs); i++)
        if (bits & ON_TABLE & 1 << i)
            ks_push(&c->arena, &names, needs[i].name);
    ks_push(&c->arena, &parts, ks_join(&c->arena, &names, ", "));
    if (use->kind == USE_LETTERS)
        ks_push(&c->arena, &parts, "SELECT, DELETE for replay");
    if (use->kind == USE_ROWS && use->live)
        add_sequences(c, plan, use, &parts);
    if (bits & OWNERSHIP)
        ks_push(&c->arena, &parts, "ownership, to evolve it");
    if (bits & CREATE && (use->kind != USE_ROWS || plan->spec->sink.create.value))
        ks_push(&c->arena, &parts,
                bits & BLOOM ? "if missing, CREATE on the schema and the extension bloom"
                             : "if missing, CREATE on the schema");
    return ks_format(&c->arena, "%s: %s", ks_sql_table(&c->arena, use->schema, use->name),
                     ks_join(&c->arena, &parts, "; "));
}

const struct access postgres_access = {
    .find_lacks = find_lacks,
    .judge = judge,
    .explain = explain,
};
