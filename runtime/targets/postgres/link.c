/* Queued commands travel in a pipeline when one with parameters follows them, and otherwise as a
 * single string, which is also the only way to reach a COPY in the same round trip. */
#include "runtime/targets/postgres/link.h"

#include <stdlib.h>

#include "runtime/base/clock.h"
#include "runtime/codecs/binary.h"
#include "runtime/sql/store.h"
#include "runtime/targets/postgres/errors.h"
#include "runtime/targets/postgres/guard.h"

const char ks_pg_copy_header[19] = "PGCOPY\n\377\r\n"; /* then zeros: no flags, no extension */
const char ks_pg_copy_trailer[2] = "\377\377";

/* Nobody knows where the protocol stands after this, so the connection goes. */
static void lose(struct ks_sink *sink)
{
    ks_sql_fail(sink, KS_OUTAGE, "%s",
                ks_pg_one_line(&sink->arena, PQerrorMessage(sink->link->conn)));
    PQfinish(sink->link->conn);
    sink->link->conn = NULL;
    sink->is_connected = false;
}

static bool in_pipeline(const struct ks_sink *sink)
{
    return PQpipelineStatus(sink->link->conn) != PQ_PIPELINE_OFF;
}

static void note_table(struct ks_sink *sink, const struct ks_live_table *live)
{
    if (!ks_pg_table(live)->partitioned)
        return;
    ks_each(known, &sink->link->partitioned)
        if (*known == live)
            return;
    ks_push(&sink->arena, &sink->link->partitioned, live);
}

void ks_pg_queue(struct ks_sink *sink, struct ks_pg_command command)
{
    if (sink->status)
        return;
    ks_push(KS_HEAP, &sink->link->queue, command);
    if (command.step)
        note_table(sink, command.step->kind->live);
}

void ks_pg_execute(struct ks_sink *sink, const char *sql)
{
    ks_pg_queue(sink, (struct ks_pg_command){.sql = sql});
}

static void keep_result(struct ks_sql_link *link, PGresult *result)
{
    PQclear(link->result);
    link->result = result;
    link->fetched = 0;
}

void ks_pg_close(struct ks_sink *sink)
{
    PQfinish(sink->link->conn);
    PQfreeCancel(sink->link->canceller);
    PQclear(sink->link->result);
    free(sink->link->queue.items);
}

/* Takes the result over. */
static void judge(struct ks_sink *sink, const struct ks_pg_command *command, PGresult *result)
{
    if (sink->status || (command->aside && PQresultStatus(result) != PGRES_FATAL_ERROR)) {
        if (!sink->status)
            command->read(result, command->context);
        PQclear(result);
        return;
    }
    keep_result(sink->link, result);
    sink->link->failed = *command;
    if (PQresultStatus(result) != PGRES_FATAL_ERROR) {
        if (command->tag && strcmp(PQcmdStatus(result), command->tag) != 0)
            ks_sql_fail(sink, command->otherwise, "%s", command->complaint);
        else if (command->read)
            command->read(result, command->context);
        return;
    }
    enum ks_status status = ks_pg_class(result);
    if (status == KS_REFUSED && !command->step)
        status = KS_FAULT;
    if (command->otherwise == KS_STALE && ks_pg_table_is_gone(result))
        status = KS_STALE;
    ks_sql_fail(sink, status, "%s", ks_pg_explanation(&sink->arena, result, sink->discreet));
}

static bool pipe_queued(struct ks_sink *sink)
{
    for (; sink->link->sent < sink->link->queue.count; sink->link->sent++) {
        sink->link->parsed = NULL;
        const char *sql = sink->link->queue.items[sink->link->sent].sql;
        if (!PQsendQueryParams(sink->link->conn, sql, 0, NULL, NULL, NULL, NULL, 0))
            return false;
    }
    return true;
}

static bool pipe_command(struct ks_sink *sink, struct ks_pg_command command,
                         const struct ks_pg_parameters *parameters, bool reuse)
{
    if (!reuse || sink->link->parsed != command.sql) {
        if (!PQsendPrepare(sink->link->conn, "", command.sql, 0, NULL))
            return false;
        ks_pg_execute(sink, command.sql);
        sink->link->parsed = command.sql;
    }
    ks_pg_queue(sink, command);
    sink->link->sent = sink->link->queue.count;
    return PQsendQueryPrepared(sink->link->conn, "", parameters->count, parameters->values,
                               parameters->sizes, parameters->formats, 0);
}

/* libpq reads while it waits to write, so a long pipeline cannot deadlock. */
void ks_pg_pipe(struct ks_sink *sink, struct ks_pg_command command,
                const struct ks_pg_parameters *parameters, bool reuse)
{
    if (sink->status)
        return;
    if (!PQenterPipelineMode(sink->link->conn) || !pipe_queued(sink) ||
        !pipe_command(sink, command, parameters, reuse))
        lose(sink);
}

static bool drain_pipeline(struct ks_sink *sink)
{
    if (!pipe_queued(sink) || !PQpipelineSync(sink->link->conn))
        return false;
    ks_each(command, &sink->link->queue) {
        PGresult *result = PQgetResult(sink->link->conn);
        if (!result)
            return false;
        for (; result; result = PQgetResult(sink->link->conn)) {
            judge(sink, command, result);
            if (PQstatus(sink->link->conn) == CONNECTION_BAD)
                return false;
        }
    }
    PGresult *sync = PQgetResult(sink->link->conn);
    bool synced = PQresultStatus(sync) == PGRES_PIPELINE_SYNC;
    PQclear(sync);
    return synced && PQexitPipelineMode(sink->link->conn);
}

static bool send_string(struct ks_sink *sink)
{
    struct ks_strings commands = {0};
    ks_each(command, &sink->link->queue)
        ks_push(&sink->arena, &commands, command->sql);
    return PQsendQuery(sink->link->conn, ks_join(&sink->arena, &commands, ";\n"));
}

/* Judges the answers to a string from its command `first` on. Returns whether it stopped early,
 * at a COPY that waits for data. */
static bool read_answers(struct ks_sink *sink, size_t first)
{
    size_t at = first;
    for (PGresult *result; (result = PQgetResult(sink->link->conn));) {
        if (PQresultStatus(result) == PGRES_COPY_IN) {
            PQclear(result);
            sink->link->copying = at;
            return true;
        }
        judge(sink, &sink->link->queue.items[at], result);
        at += at + 1 < sink->link->queue.count; /* a failure may follow the last answer */
    }
    return false;
}

static void forget_queue(struct ks_sink *sink)
{
    sink->link->queue.count = sink->link->sent = 0;
    sink->link->parsed = NULL;
    memset(&sink->link->partitioned, 0, sizeof sink->link->partitioned);
}

void ks_pg_wait(struct ks_sink *sink)
{
    ks_pg_guard_partitions(sink);
    if (in_pipeline(sink)) {
        if (!drain_pipeline(sink))
            lose(sink);
    } else if (sink->link->queue.count && !sink->status) {
        int64_t start = ks_now_millis();
        if (send_string(sink))
            read_answers(sink, 0);
        else
            lose(sink);
        int64_t taken = ks_now_millis() - start + 1;
        if (!sink->round_trip || taken < sink->round_trip)
            sink->round_trip = taken;
    }
    forget_queue(sink);
}

void ks_pg_query(struct ks_sink *sink, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ks_pg_execute(sink, ks_vformat(&sink->arena, format, arguments));
    va_end(arguments);
    ks_pg_wait(sink);
}

bool ks_pg_fetch(struct ks_sink *sink)
{
    return sink->link->fetched++ < PQntuples(sink->link->result);
}

struct ks_value ks_pg_next_field(struct ks_sink *sink, int index, bool binary,
                                 struct ks_arena *arena)
{
    const PGresult *result = sink->link->result;
    int row = sink->link->fetched - 1;
    if (PQgetisnull(result, row, index))
        return (struct ks_value){.null = KS_NULL};
    const char *text = PQgetvalue(result, row, index);
    if (!binary)
        return (struct ks_value){.p = (ks_u8 *)ks_strdup(arena, text), .size = strlen(text)};
    struct ks_buffer bytes = {0}; /* A query gives bytes in hexadecimal. */
    ks_hex_decode(&bytes, text, strlen(text));
    return ks_sql_finish_value(&bytes, arena);
}

static bool in_transaction(const struct ks_sql_link *link)
{
    PGTransactionStatusType state = PQtransactionStatus(link->conn);
    return state == PQTRANS_INTRANS || state == PQTRANS_INERROR;
}

void ks_pg_roll_back(struct ks_sink *sink)
{
    ks_pg_wait(sink);
    if (in_transaction(sink->link))
        PQclear(PQexec(sink->link->conn, "ROLLBACK"));
}

/* Sent only once everything before it is known to have succeeded. In a failed transaction COMMIT is
 * no error: it answers ROLLBACK. */
void ks_pg_commit(struct ks_sink *sink)
{
    ks_pg_wait(sink);
    if (in_transaction(sink->link))
        ks_pg_queue(sink, (struct ks_pg_command){.sql = "COMMIT",
                                                 .tag = "COMMIT",
                                                 .otherwise = KS_OUTAGE,
                                                 .complaint = "the transaction was rolled back"});
    ks_pg_wait(sink);
    keep_result(sink->link, NULL);
}

bool ks_pg_copy_start(struct ks_sink *sink, struct ks_pg_command command)
{
    if (in_pipeline(sink))
        ks_pg_wait(sink);
    ks_pg_queue(sink, command);
    ks_pg_guard_partitions(sink);
    if (sink->status)
        return false;
    if (!send_string(sink))
        lose(sink);
    else if (read_answers(sink, 0) && sink->status)
        ks_pg_copy_end(sink);
    if (sink->status)
        forget_queue(sink);
    return !sink->status;
}

/* In pieces, because libpq would otherwise hold a copy of it all. */
void ks_pg_copy_data(struct ks_sink *sink, const void *bytes, size_t size)
{
    enum {
        PIECE = 64 * 1024
    };
    for (size_t done = 0; done < size && !sink->status; done += PIECE) {
        size_t piece = size - done < PIECE ? size - done : PIECE;
        if (PQputCopyData(sink->link->conn, (const char *)bytes + done, (int)piece) != 1)
            lose(sink);
    }
}

void ks_pg_copy_end(struct ks_sink *sink)
{
    if (PQputCopyEnd(sink->link->conn, sink->status ? "withdrawn by the client" : NULL) != 1 ||
        read_answers(sink, sink->link->copying))
        lose(sink);
    forget_queue(sink);
}
