/* Answers the questions of runtime/sql/screen.h, in two round trips for them all.
 *
 * The first asks the catalogue whether each answer could be trusted. A constraint sees rows that
 * the role may not, and a foreign key does nothing while its triggers are off. Neither is part of a
 * table's description, as both can change without the table's lock. */
#include <stdlib.h>
#include <sys/param.h>

#include "runtime/catalogue/obstacle.h"
#include "runtime/codecs/binary.h"
#include "runtime/targets/postgres/cells.h"
#include "runtime/targets/postgres/print.h"
#include "runtime/targets/postgres/spelling.h"

struct inquiry {
    struct ks_sink *sink;
    struct ks_sql_row_question *question;
    bool is_trusted;
    bool parent_is_partitioned;
    size_t first; /* of the question's rows, in one part of it */
};

/* Yields the constraint's name. The types are those in which `=` is what the foreign key uses. */
static const char foreign_key_query[] =
    "SELECT conname, p.relkind = 'p' FROM pg_constraint AS c"
    " JOIN pg_class AS p ON p.oid = confrelid JOIN pg_namespace AS n ON n.oid = relnamespace"
    " WHERE conrelid = %" PRId64 " AND conname = %s AND nspname = %s AND relname = %s"
    "  AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(p.oid, 'SELECT')"
    "  AND NOT row_security_active(p.oid)"
    "  AND current_setting('session_replication_role') <> 'replica'"
    "  AND to_jsonb(c) ->> 'conenforced' IS DISTINCT FROM 'false'"
    "  AND NOT EXISTS (SELECT FROM pg_trigger"
    "                  WHERE tgconstrrelid = confrelid AND tgenabled NOT IN ('O', 'A'))"
    "  AND (SELECT bool_and(theirs.attname = k.name AND (types[1] = types[2]"
    "                       OR types <@ '{int2,int4,int8}' OR types <@ '{text,varchar}'))"
    "       FROM unnest(conkey, confkey, %s) AS k (own, theirs, name)"
    "       JOIN pg_attribute AS own ON (own.attrelid, own.attnum) = (conrelid, k.own)"
    "       JOIN pg_attribute AS theirs ON (theirs.attrelid, theirs.attnum) = (confrelid, "
    "k.theirs),"
    "       LATERAL (SELECT ARRAY(SELECT coalesce(nullif(typbasetype, 0), t.oid)::regtype"
    "                FROM unnest(ARRAY[own.atttypid, theirs.atttypid]) AS type"
    "                JOIN pg_type AS t ON t.oid = type) AS types) AS base)";

static const char unique_query[] =
    "SELECT relname, false FROM pg_index JOIN pg_class AS i ON i.oid = indexrelid"
    " WHERE indrelid = %" PRId64
    "  AND indisunique AND indimmediate AND indisvalid AND indpred IS NULL AND indexprs IS NULL"
    "  AND %s = ARRAY(SELECT attname::text"
    "                 FROM unnest(indkey::int2[]) WITH ORDINALITY AS k (attnum, position)"
    "                 JOIN pg_attribute USING (attnum)"
    "                 WHERE attrelid = indrelid AND position <= indnkeyatts ORDER BY position)"
    "  AND NOT EXISTS (SELECT FROM pg_opclass WHERE oid = ANY (indclass)"
    "                  AND opcnamespace <> 'pg_catalog'::regnamespace)";

static const char *name_array(struct ks_arena *arena, const struct ks_strings *names)
{
    struct ks_strings literals = {0};
    ks_each(name, names)
        ks_push(arena, &literals, ks_pg_literal(arena, *name));
    return ks_format(arena, "ARRAY[%s]", ks_join(arena, &literals, ", "));
}

static const char *trust_query(struct ks_arena *arena, const struct ks_sql_row_question *question)
{
    const struct ks_foreign_key *key = question->foreign_key;
    int64_t table = ks_pg_table(question->kind->live)->oid;
    const char *sql = "SELECT '', false WHERE true";
    if (question->subject == KS_SQL_CLASHES)
        sql = ks_format(arena, unique_query, table, name_array(arena, question->columns));
    if (question->subject == KS_SQL_ORPHANS) {
        sql = ks_format(arena, foreign_key_query, table, ks_pg_literal(arena, key->name),
                        ks_pg_literal(arena, key->parent_schema),
                        ks_pg_literal(arena, key->parent_table),
                        name_array(arena, &key->parent_columns));
        if (question->kind->method == KS_SQL_INSERT)
            return sql;
    }
    return ks_format(arena, "%s AND has_table_privilege(%" PRId64 "::oid, 'SELECT')", sql, table);
}

static void note_trust(const PGresult *answer, void *context)
{
    struct inquiry *inquiry = context;
    inquiry->is_trusted = PQntuples(answer) > 0;
    if (!inquiry->is_trusted)
        return;
    inquiry->question->constraint = ks_strdup(&inquiry->sink->arena, PQgetvalue(answer, 0, 0));
    inquiry->parent_is_partitioned = *PQgetvalue(answer, 0, 1) == 't';
}

static const char *has_same_values(const struct builder *b,
                                   const struct ks_sql_row_question *question)
{
    struct ks_strings terms = {0};
    for (size_t i = 0; i < question->columns->count; i++)
        ks_push(b->arena, &terms, same_value(b, "t", question->cells[i]));
    return ks_join(b->arena, &terms, " AND ");
}

/* The server does not check a foreign key that an update leaves as it is. */
static const char *orphans(const struct builder *b, const struct inquiry *inquiry,
                           struct incoming u)
{
    const struct ks_sql_row_question *question = inquiry->question;
    const struct ks_foreign_key *key = question->foreign_key;
    struct ks_strings given = {0}, equal = {0};
    for (size_t i = 0; i < key->columns.count; i++) {
        ks_push(b->arena, &given, ks_format(b->arena, "u.c%d IS NOT NULL", question->cells[i]));
        ks_push(b->arena, &equal,
                ks_format(b->arena, "p.%s = u.c%d",
                          ks_sql_name(b->arena, key->parent_columns.items[i]), question->cells[i]));
    }
    const char *sql = ks_format(
        b->arena, "SELECT u.n FROM %s WHERE %s AND NOT EXISTS (SELECT FROM %s%s AS p WHERE %s)",
        u.from, ks_join(b->arena, &given, " AND "), inquiry->parent_is_partitioned ? "" : "ONLY ",
        ks_sql_table(b->arena, key->parent_schema, key->parent_table),
        ks_join(b->arena, &equal, " AND "));
    if (b->kind->method == KS_SQL_INSERT)
        return sql;
    return ks_format(b->arena, "%s AND NOT EXISTS (SELECT FROM %s AS t WHERE %s AND %s)", sql,
                     b->table, same_key(b, "t"), has_same_values(b, question));
}

/* record_send gives the holder's values in the encoding of a row's cells. */
static const char *clashes(const struct builder *b, const struct ks_sql_row_question *question,
                           struct incoming u)
{
    struct ks_strings holder = {0};
    for (size_t i = 0; question->holder_cells && i < question->holder_width; i++)
        ks_push(b->arena, &holder, stored(b, "t", question->holder_cells[i]));
    const char *sql = ks_format(
        b->arena, "SELECT u.n, encode(record_send(ROW(%s)), 'hex') FROM %s JOIN %s AS t ON %s",
        ks_join(b->arena, &holder, ", "), u.from, b->table, has_same_values(b, question));
    if (b->kind->method == KS_SQL_INSERT)
        return sql;
    return ks_format(b->arena, "%s WHERE (%s) IS NOT TRUE", sql, same_key(b, "t"));
}

static const char *idle(const struct builder *b, struct incoming u)
{
    const char *test = same_key(b, "t");
    if (b->kind->method == KS_SQL_UPDATE)
        test = is_replaced(b);
    else if (b->write->op == KS_UPSERT)
        test = ks_format(b->arena, "%s AND (%s) IS NOT TRUE", test, is_replaced(b));
    return ks_format(b->arena, "SELECT u.n FROM %s WHERE %sEXISTS (SELECT FROM %s AS t WHERE %s)",
                     u.from, b->kind->method == KS_SQL_UPDATE ? "NOT " : "", b->table, test);
}

static bool is_asked_for(const struct builder *b, const struct ks_sql_row_question *question,
                         int cell)
{
    if (b->kind->method != KS_SQL_INSERT && cell < b->write->key_count)
        return true;
    if (question->subject == KS_SQL_IDLE)
        return cell == b->write->newer_by && has_version(b);
    for (size_t i = 0; i < question->columns->count; i++)
        if (question->cells[i] == cell)
            return true;
    return false;
}

/* After their count, each value has its type's OID, its length and its bytes. */
static struct ks_sql_cell *read_holder(struct ks_arena *arena, const char *hex, size_t width)
{
    struct ks_buffer bytes = {0};
    ks_hex_decode(&bytes, hex, strlen(hex));
    const ks_u8 *at = (const ks_u8 *)ks_buffer_finish(&bytes, arena) + sizeof(int32_t);
    struct ks_sql_cell *cells = ks_new_array(arena, struct ks_sql_cell, width);
    for (size_t i = 0; i < width; i++, at = ks_pg_next_cell(at)) {
        at += sizeof(uint32_t);
        cells[i] = (struct ks_sql_cell){at + KS_PG_LENGTH_SIZE, ks_pg_get32(at)};
    }
    return cells;
}

static void note_answer(const PGresult *answer, void *context)
{
    struct inquiry *inquiry = context;
    struct ks_sql_row_question *question = inquiry->question;
    for (int i = 0; i < PQntuples(answer); i++) {
        size_t row = inquiry->first + strtoul(PQgetvalue(answer, i, 0), NULL, 10) - 1;
        question->found[row] = true;
        if (question->holder_cells)
            question->holders[row] = read_holder(&inquiry->sink->arena, PQgetvalue(answer, i, 1),
                                                 question->holder_width);
    }
    question->is_answered = true;
}

/* About `count` of its rows. */
static void send_part(struct inquiry *inquiry, size_t count)
{
    const struct ks_sql_row_question *question = inquiry->question;
    struct builder b = builder_for(&inquiry->sink->arena, question->kind);
    struct ks_pg_statement statement = {0};
    for (int cell = 0; cell < b.write->column_count; cell++)
        if (is_asked_for(&b, question, cell))
            ks_push(b.arena, &statement.cells, cell);
    b.of_arrays = count > 1 ? &statement : NULL;
    struct incoming u = incoming(&b, &statement, count > 1, true);
    struct ks_pg_command command = {
        .sql = question->subject == KS_SQL_ORPHANS   ? orphans(&b, inquiry, u)
               : question->subject == KS_SQL_CLASHES ? clashes(&b, question, u)
                                                     : idle(&b, u),
        .read = note_answer,
        .context = inquiry,
    };
    int width = (int)statement.cells.count;
    struct ks_pg_argument arguments[width + 1];
    ks_pg_gather(arguments, statement.cells.items, width, question->rows + inquiry->first, count);
    ks_pg_send_arguments(inquiry->sink, command, arguments, width, false);
}

/* In parts, if that lets the planner rule partitions out. */
static void send_question(struct inquiry *inquiry)
{
    const struct ks_sql_row_question *question = inquiry->question;
    const struct ks_sql_kind *kind = question->kind;
    bool prunes = ks_pg_prunes(kind) && ks_keys_are_unique(kind->write, kind->live);
    for (size_t i = 0; question->subject == KS_SQL_CLASHES && i < question->columns->count; i++)
        prunes |= ks_pg_cell_prunes(kind, question->cells[i]);
    size_t most = prunes ? KS_PG_MOST_PRUNING : question->count;
    for (size_t first = 0; first < question->count; first += most) {
        struct inquiry *part = ks_copy(&inquiry->sink->arena, inquiry, sizeof *inquiry);
        part->first = first;
        send_part(part, MIN(question->count - first, most));
    }
}

bool ks_pg_ask(struct ks_sink *sink, struct ks_sql_row_question *const *questions, size_t count)
{
    struct inquiry *inquiries = ks_new_array(&sink->arena, struct inquiry, count);
    for (size_t i = 0; i < count; i++) {
        inquiries[i] = (struct inquiry){sink, .question = questions[i]};
        ks_pg_queue(sink, (struct ks_pg_command){.sql = trust_query(&sink->arena, questions[i]),
                                                 .read = note_trust,
                                                 .context = &inquiries[i]});
    }
    if (!ks_sql_wait(sink))
        return false;
    for (size_t i = 0; i < count; i++)
        if (inquiries[i].is_trusted)
            send_question(&inquiries[i]);
    ks_pg_wait(sink);
    return true;
}

/* As "Key (a, b)=(1, 2)". */
static void put_key(struct ks_buffer *out, const struct ks_sql_row_question *question,
                    const struct ks_sql_row *row, struct ks_arena *arena)
{
    const struct ks_write *write = question->kind->write;
    struct ks_sql_cell cells[write->column_count];
    ks_pg_split(row->bytes, write->column_count, cells);
    ks_printf(out, ": Key (%s)=(", ks_join(arena, question->columns, ", "));
    for (size_t i = 0; i < question->columns->count; i++) {
        struct ks_sql_cell cell = cells[question->cells[i]];
        ks_puts(out, i ? ", " : "");
        ks_pg_cell_text(ks_cell_column(write, question->cells[i])->wire, cell.bytes,
                        (size_t)cell.size, out);
    }
    ks_putc(out, ')');
}

/* In the server's words, so that a dead letter reads the same however its record was found. */
const char *ks_pg_word_refusal(struct ks_sink *sink, const struct ks_sql_row_question *question,
                               const struct ks_sql_row *row)
{
    const struct ks_foreign_key *key = question->foreign_key;
    struct ks_buffer why = {0};
    if (key)
        ks_printf(&why, "insert or update on table \"%s\" violates foreign key constraint \"%s\"",
                  question->kind->live->name, question->constraint);
    else
        ks_printf(&why, "duplicate key value violates unique constraint \"%s\"",
                  question->constraint);
    if (!sink->discreet) {
        put_key(&why, question, row, &sink->arena);
        if (key)
            ks_printf(&why, " is not present in table \"%s\".", key->parent_table);
        else
            ks_puts(&why, " already exists.");
    }
    ks_printf(&why, " (SQLSTATE %s)", key ? "23503" : "23505");
    return ks_buffer_finish(&why, &sink->arena);
}
