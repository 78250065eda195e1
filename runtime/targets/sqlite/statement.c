/* Runs statements, and says what their failures mean. */
#include <errno.h>

#include "runtime/targets/sqlite/link.h"

static enum ks_status classify(int result)
{
    switch (result & 0xff) {
    case SQLITE_BUSY:
    case SQLITE_PROTOCOL:
    case SQLITE_INTERRUPT:
    case SQLITE_FULL:
    case SQLITE_IOERR:
    case SQLITE_NOMEM:
        return KS_OUTAGE;
    case SQLITE_CANTOPEN:
    case SQLITE_PERM:
        return KS_DENIED;
    case SQLITE_CONSTRAINT:
    case SQLITE_MISMATCH:
    case SQLITE_TOOBIG:
        return KS_REFUSED;
    default:
        return result == SQLITE_READONLY_DBMOVED ? KS_OUTAGE : KS_FAULT;
    }
}

void ks_sqlite_refuse(struct ks_sink *sink, const char *why, bool by_foreign_key)
{
    if (!sink->status)
        sink->link->refusal = (struct ks_sql_refusal){why, .by_foreign_key = by_foreign_key};
    ks_sql_fail(sink, KS_REFUSED, "%s", why);
}

bool ks_sqlite_check(struct ks_sink *sink, int result)
{
    struct ks_sql_link *link = sink->link;
    if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE)
        return true;
    enum ks_status status = classify(result);
    const char *message = ks_strdup(&sink->arena, sqlite3_errmsg(link->db));
    int cause = sqlite3_system_errno(link->db);
    if (link->is_cancelled && (result == SQLITE_BUSY || result == SQLITE_INTERRUPT))
        message = "the write was cancelled";
    else if (result == SQLITE_BUSY)
        message = "another connection keeps the database locked";
    else if (cause && ((result & 0xff) == SQLITE_IOERR || status == KS_DENIED))
        message = ks_format(&sink->arena, "%s (%s)", message, strerror(cause));

    /* A constraint's message names columns, and never quotes a value. */
    if (status == KS_REFUSED)
        ks_sqlite_refuse(sink, message, result == SQLITE_CONSTRAINT_FOREIGNKEY);
    else
        ks_sql_fail(sink, status == KS_DENIED && cause == ENOSPC ? KS_OUTAGE : status, "%s",
                    message);
    /* As after RAISE(ROLLBACK) in a trigger. Any further statement would commit by itself. */
    sink->is_undone |= link->in_transaction && sqlite3_get_autocommit(link->db);
    return false;
}

sqlite3_stmt *ks_sqlite_prepared(struct ks_sink *sink, const char *sql)
{
    struct ks_sql_link *link = sink->link;
    sqlite3_stmt *statement = ks_map_find(&link->prepared, sql);
    if (sink->status || statement)
        return sink->status ? NULL : statement;
    if (!ks_sqlite_check(sink, sqlite3_prepare_v2(link->db, sql, -1, &statement, NULL)))
        return NULL;
    link->statement_bytes += (size_t)sqlite3_stmt_status(statement, SQLITE_STMTSTATUS_MEMUSED, 0);
    ks_map_set(&link->prepared, &link->statement_arena, sql, statement);
    return *ks_push(&link->statement_arena, &link->statements, statement);
}

/* A query that is left half read would hold on to its snapshot. */
static void end_query(struct ks_sql_link *link)
{
    sqlite3_reset(link->query);
    link->query = NULL;
    link->has_row = false;
}

void ks_sqlite_forget_statements(struct ks_sql_link *link)
{
    end_query(link);
    ks_each(statement, &link->statements)
        sqlite3_finalize(*statement);
    link->statements = (__typeof__(link->statements)){0};
    link->statement_bytes = 0;
    link->prepared = (struct ks_map){0};
    ks_arena_free(&link->statement_arena);
}

void ks_sqlite_execute(struct ks_sink *sink, const char *sql)
{
    end_query(sink->link);
    if (!sink->status)
        ks_sqlite_check(sink, sqlite3_exec(sink->link->db, sql, NULL, NULL, NULL));
}

void ks_sqlite_run(struct ks_sink *sink, const char *sql, const char *const *arguments,
                   size_t count)
{
    struct ks_sql_link *link = sink->link;
    end_query(link);
    sqlite3_stmt *statement = ks_sqlite_prepared(sink, sql);
    if (statement && !sqlite3_stmt_readonly(statement) && strncmp(sql, "PRAGMA", 6) != 0)
        ks_sqlite_begin(sink, false);
    if (sink->status)
        return;
    for (size_t i = 0; i < count; i++)
        sqlite3_bind_text(statement, (int)i + 1, arguments[i], -1, SQLITE_TRANSIENT);
    int result = sqlite3_step(statement);
    link->has_row = result == SQLITE_ROW;
    if (ks_sqlite_check(sink, result) && link->has_row)
        link->query = statement;
    else
        sqlite3_reset(statement);
}

bool ks_sqlite_fetch(struct ks_sink *sink)
{
    struct ks_sql_link *link = sink->link;
    if (!link->query)
        return false;
    int result = link->has_row ? SQLITE_ROW : sqlite3_step(link->query);
    link->has_row = false;
    if (!ks_sqlite_check(sink, result) || result != SQLITE_ROW)
        end_query(link);
    return link->query;
}

struct ks_value ks_sqlite_field(struct ks_sink *sink, int index, bool binary,
                                struct ks_arena *arena)
{
    sqlite3_stmt *query = sink->link->query;
    if (sqlite3_column_type(query, index) == SQLITE_NULL)
        return (struct ks_value){.null = KS_NULL};
    const void *bytes =
        binary ? sqlite3_column_blob(query, index) : sqlite3_column_text(query, index);
    size_t size = (size_t)sqlite3_column_bytes(query, index);
    return (struct ks_value){.p = (ks_u8 *)ks_strndup(arena, size ? bytes : "", size),
                             .size = size};
}
