/* Queued commands travel in a pipeline when one with parameters follows them, and otherwise as a
 * single string, which is also the only way to reach a COPY in the same round trip. */
#include "runtime/targets/postgres/link.h"

#include <string.h>

#include "runtime/targets/postgres/errors.h"
#include "runtime/targets/postgres/sql.h"

void ks_pg_start(struct ks_pg_link *link, struct ks_error *error)
{
    ks_arena_reset(&link->arena);
    link->queue = (__typeof__(link->queue)){0};
    link->sent = 0;
    link->status = KS_OK;
    link->error = error;
    if (!link->conn)
        ks_pg_fail(link, KS_OUTAGE, "not connected");
}

enum ks_status ks_pg_end(struct ks_pg_link *link)
{
    ks_pg_wait(link);
    PGTransactionStatusType state = PQtransactionStatus(link->conn);
    if (state == PQTRANS_INTRANS || state == PQTRANS_INERROR)
        PQclear(PQexec(link->conn, "ROLLBACK"));
    PQclear(link->result);
    link->result = NULL;
    return link->status;
}

void ks_pg_fail(struct ks_pg_link *link, enum ks_status status, const char *format, ...)
{
    if (link->status)
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *why = ks_vformat(&link->arena, format, arguments);
    va_end(arguments);
    link->status = ks_fail(link->error, status, "%s: %s", link->name, why);
}

/* Nobody knows where the protocol stands after this, so the connection goes. */
static void lose(struct ks_pg_link *link)
{
    ks_pg_fail(link, KS_OUTAGE, "%s", ks_pg_one_line(&link->arena, PQerrorMessage(link->conn)));
    PQfinish(link->conn);
    link->conn = NULL;
}

static bool in_pipeline(const struct ks_pg_link *link)
{
    return PQpipelineStatus(link->conn) != PQ_PIPELINE_OFF;
}

void ks_pg_queue(struct ks_pg_link *link, struct ks_pg_command command)
{
    if (!link->status)
        ks_push(&link->arena, &link->queue, command);
}

void ks_pg_do(struct ks_pg_link *link, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ks_pg_queue(link, (struct ks_pg_command){.sql = ks_vformat(&link->arena, format, arguments)});
    va_end(arguments);
}

/* Whatever the role's default is: a statement must see what was committed while it waited. */
void ks_pg_begin(struct ks_pg_link *link)
{
    ks_pg_do(link, "BEGIN ISOLATION LEVEL READ COMMITTED");
}

/* Takes the result over. */
static void judge(struct ks_pg_link *link, const struct ks_pg_command *command, PGresult *result)
{
    if (link->status) {
        PQclear(result);
        return;
    }
    PQclear(link->result);
    link->result = result;
    link->failed = *command;
    if (PQresultStatus(result) != PGRES_FATAL_ERROR) {
        if (command->tag && strcmp(PQcmdStatus(result), command->tag) != 0)
            ks_pg_fail(link, command->otherwise, "%s", command->complaint);
        else if (command->read)
            command->read(result, command->context);
        return;
    }
    enum ks_status status = ks_pg_class(result);
    if (status == KS_REFUSED && !command->step)
        status = KS_FAULT;
    if (command->otherwise == KS_STALE && ks_pg_table_is_gone(result))
        status = KS_STALE;
    ks_pg_fail(link, status, "%s", ks_pg_explanation(&link->arena, result, link->discreet));
}

static bool pipe_queued(struct ks_pg_link *link)
{
    for (; link->sent < link->queue.count; link->sent++) {
        link->parsed = NULL;
        const char *sql = link->queue.items[link->sent].sql;
        if (!PQsendQueryParams(link->conn, sql, 0, NULL, NULL, NULL, NULL, 0))
            return false;
    }
    return true;
}

static bool pipe_command(struct ks_pg_link *link, struct ks_pg_command command,
                         const struct ks_pg_parameters *parameters, bool reuse)
{
    if (!reuse || link->parsed != command.sql) {
        if (!PQsendPrepare(link->conn, "", command.sql, 0, NULL))
            return false;
        ks_pg_queue(link, (struct ks_pg_command){.sql = command.sql});
        link->parsed = command.sql;
    }
    ks_pg_queue(link, command);
    link->sent = link->queue.count;
    return PQsendQueryPrepared(link->conn, "", parameters->count, parameters->values,
                               parameters->sizes, parameters->formats, 0);
}

/* libpq reads while it waits to write, so a long pipeline cannot deadlock. */
void ks_pg_send(struct ks_pg_link *link, struct ks_pg_command command,
                const struct ks_pg_parameters *parameters, bool reuse)
{
    if (link->status)
        return;
    if (!PQenterPipelineMode(link->conn) || !pipe_queued(link) ||
        !pipe_command(link, command, parameters, reuse))
        lose(link);
}

static bool drain_pipeline(struct ks_pg_link *link)
{
    if (!pipe_queued(link) || !PQpipelineSync(link->conn))
        return false;
    ks_each(command, &link->queue) {
        PGresult *result = PQgetResult(link->conn);
        if (!result)
            return false;
        for (; result; result = PQgetResult(link->conn)) {
            judge(link, command, result);
            if (PQstatus(link->conn) == CONNECTION_BAD)
                return false;
        }
    }
    PGresult *sync = PQgetResult(link->conn);
    bool synced = PQresultStatus(sync) == PGRES_PIPELINE_SYNC;
    PQclear(sync);
    return synced && PQexitPipelineMode(link->conn);
}

static bool send_string(struct ks_pg_link *link)
{
    struct ks_strings commands = {0};
    ks_each(command, &link->queue)
        ks_push(&link->arena, &commands, command->sql);
    return PQsendQuery(link->conn, ks_join(&link->arena, &commands, ";\n"));
}

/* Judges the answers to a string from its command `first` on. Returns whether it stopped early,
 * at a COPY that waits for data. */
static bool read_answers(struct ks_pg_link *link, size_t first)
{
    size_t at = first;
    for (PGresult *result; (result = PQgetResult(link->conn));) {
        if (PQresultStatus(result) == PGRES_COPY_IN) {
            PQclear(result);
            return true;
        }
        judge(link, &link->queue.items[at], result);
        at += at + 1 < link->queue.count; /* a failure may follow the last answer */
    }
    return false;
}

static void forget_queue(struct ks_pg_link *link)
{
    link->queue.count = link->sent = 0;
    link->parsed = NULL;
}

bool ks_pg_wait(struct ks_pg_link *link)
{
    if (in_pipeline(link)) {
        if (!drain_pipeline(link))
            lose(link);
    } else if (link->queue.count && !link->status) {
        if (send_string(link))
            read_answers(link, 0);
        else
            lose(link);
    }
    forget_queue(link);
    return !link->status;
}

const PGresult *ks_pg_query(struct ks_pg_link *link, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ks_pg_queue(link, (struct ks_pg_command){.sql = ks_vformat(&link->arena, format, arguments)});
    va_end(arguments);
    return ks_pg_wait(link) ? link->result : NULL;
}

/* In a failed transaction COMMIT is no error: it answers ROLLBACK. */
void ks_pg_commit(struct ks_pg_link *link)
{
    ks_pg_wait(link);
    ks_pg_queue(link, (struct ks_pg_command){.sql = "COMMIT",
                                             .tag = "COMMIT",
                                             .otherwise = KS_OUTAGE,
                                             .complaint = "the transaction was rolled back"});
    ks_pg_wait(link);
}

bool ks_pg_copy_start(struct ks_pg_link *link, struct ks_pg_command command)
{
    if (in_pipeline(link))
        ks_pg_wait(link);
    ks_pg_queue(link, command);
    if (link->status)
        return false;
    if (!send_string(link))
        lose(link);
    else if (read_answers(link, 0) && link->status)
        ks_pg_copy_end(link);
    if (link->status)
        forget_queue(link);
    return !link->status;
}

/* In pieces, because libpq would otherwise hold a copy of it all. */
void ks_pg_copy_data(struct ks_pg_link *link, const void *bytes, size_t size)
{
    enum {
        PIECE = 64 * 1024
    };
    for (size_t done = 0; done < size && !link->status; done += PIECE) {
        size_t piece = size - done < PIECE ? size - done : PIECE;
        if (PQputCopyData(link->conn, (const char *)bytes + done, (int)piece) != 1)
            lose(link);
    }
}

void ks_pg_copy_end(struct ks_pg_link *link)
{
    if (PQputCopyEnd(link->conn, link->status ? "withdrawn by the client" : NULL) != 1 ||
        read_answers(link, link->queue.count - 1))
        lose(link);
    forget_queue(link);
}
