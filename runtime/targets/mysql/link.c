#include "runtime/targets/mysql/link.h"

#include <stdlib.h>

#include "runtime/base/clock.h"

enum {
    USUAL_PACKET = 1 << 18,
    MOST_STATEMENTS = 500, /* in a packet */
};

/* A copy that freezes in a transaction would keep its offsets locked against their next owner. So
 * the server ends a session that is silent there for so many seconds, and leaves an idle one be. */
#define START "SET wait_timeout = 20"
#define FINISH "SET wait_timeout = 2147483"

static void forget_result(struct ks_sql_link *link)
{
    mysql_free_result(link->result);
    link->result = NULL;
}

static void forget_queue(struct ks_sql_link *link)
{
    if (ks_buffer_size(&link->packet) > KS_MYSQL_KEPT_PACKET)
        ks_buffer_free(&link->packet);
    ks_buffer_truncate(&link->packet, 0);
    link->queued.count = 0;
}

void ks_mysql_close(struct ks_sink *sink)
{
    struct ks_sql_link *link = sink->link;
    forget_result(link);
    mysql_close(link->connection);
    ks_buffer_free(&link->packet);
    free(link->queued.items);
    free(link->sent.items);
    for (int i = 0; i < KS_MYSQL_MOST_PREPARED; i++)
        free(link->prepared[i].sql);
    *link = (struct ks_sql_link){0};
    sink->is_connected = false;
}

/* Reads every answer, even after one that a check has failed. */
static void receive(struct ks_sink *sink)
{
    struct ks_sql_link *link = sink->link;
    MYSQL *connection = link->connection;
    ks_each(request, &link->sent) {
        forget_result(link);
        bool failed = request == link->sent.items ? mysql_read_query_result(connection)
                                                  : mysql_next_result(connection) != 0;
        if (!failed && mysql_field_count(connection))
            failed = !(link->result = mysql_store_result(connection));
        if (failed) {
            ks_mysql_diagnose(sink, request);
            break;
        }
        link->found = (int64_t)mysql_affected_rows(connection);
        if (request->check && !sink->status)
            request->check(sink, request);
    }
    link->sent.count = 0;
}

/* The library's function for any command, which has no public name, takes the packet as it is. */
void ks_mysql_flush(struct ks_sink *sink, enum enum_server_command command)
{
    struct ks_sql_link *link = sink->link;
    size_t size = ks_buffer_size(&link->packet);
    receive(sink);
    if (sink->status || !link->queued.count) {
        /* Nothing goes out. */
    } else if (size >= link->largest_packet) { /* It would cost the connection. */
        const struct ks_mysql_request *last = &link->queued.items[link->queued.count - 1];
        ks_mysql_refuse(sink, last->count == 1 ? last->rows[0] : NULL,
                        ks_format(&sink->arena,
                                  "the row takes %zu bytes, and the server's max_allowed_packet "
                                  "is %zu",
                                  size, link->largest_packet));
    } else if (link->connection->methods->db_command(
                   link->connection, command, (char *)link->packet.start, size, true, NULL)) {
        ks_mysql_diagnose(sink, link->queued.items);
    } else {
        struct ks_mysql_requests spare = link->sent;
        link->sent = link->queued;
        link->queued = spare;
    }
    forget_queue(link);
}

void ks_mysql_wait(struct ks_sink *sink)
{
    bool is_one_trip = sink->link->queued.count && !sink->link->sent.count;
    int64_t start = ks_now_millis();
    ks_mysql_flush(sink, COM_QUERY);
    receive(sink);
    int64_t taken = ks_now_millis() - start + 1;
    if (is_one_trip && !sink->status && (!sink->round_trip || taken < sink->round_trip))
        sink->round_trip = taken;
}

bool ks_mysql_has_room(const struct ks_sql_link *link, size_t size)
{
    size += ks_buffer_size(&link->packet);
    return size < USUAL_PACKET && size + 1 < link->largest_packet;
}

/* A statement that may be too large gets a packet to itself. */
static bool make_room(struct ks_sink *sink, size_t size)
{
    struct ks_sql_link *link = sink->link;
    if (link->queued.count >= MOST_STATEMENTS ||
        (link->queued.count && !ks_mysql_has_room(link, size)))
        ks_mysql_flush(sink, COM_QUERY);
    if (link->queued.count && !sink->status)
        ks_putc(&link->packet, ';');
    return !sink->status;
}

void ks_mysql_end_statement(struct ks_sink *sink, struct ks_mysql_request request)
{
    ks_push(KS_HEAP, &sink->link->queued, request);
}

static void append(struct ks_sink *sink, const char *sql)
{
    if (!make_room(sink, strlen(sql)))
        return;
    ks_puts(&sink->link->packet, sql);
    ks_mysql_end_statement(sink, (struct ks_mysql_request){0});
}

bool ks_mysql_start_statement(struct ks_sink *sink, size_t size)
{
    struct ks_sql_link *link = sink->link;
    if (sink->status)
        return false;
    if (!link->in_transaction)
        append(sink, START);
    link->in_transaction = true;
    if (link->patience != sink->patience)
        append(sink, ks_format(&sink->arena, "SET innodb_lock_wait_timeout = %d",
                               sink->patience ? sink->patience : KS_MYSQL_FOREVER));
    link->patience = sink->patience;
    return make_room(sink, size);
}

void ks_mysql_queue(struct ks_sink *sink, const char *sql, struct ks_mysql_request request)
{
    if (!ks_mysql_start_statement(sink, strlen(sql)))
        return;
    ks_puts(&sink->link->packet, sql);
    ks_mysql_end_statement(sink, request);
}

void ks_mysql_execute(struct ks_sink *sink, const char *sql)
{
    ks_mysql_queue(sink, sql, (struct ks_mysql_request){0});
}

void ks_mysql_query(struct ks_sink *sink, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ks_mysql_execute(sink, ks_vformat(&sink->arena, format, arguments));
    va_end(arguments);
    ks_mysql_wait(sink);
}

static void finish(struct ks_sink *sink, const char *how)
{
    if (!sink->link->in_transaction)
        return;
    append(sink, how);
    append(sink, FINISH);
    if (sink->link->has_user_lock)
        append(sink, "DO RELEASE_ALL_LOCKS()");
    sink->link->has_user_lock = false;
    ks_mysql_wait(sink);
    sink->link->in_transaction = sink->status != KS_OK;
}

/* No check may be outstanding, since the server would commit whatever it finds. */
void ks_mysql_commit(struct ks_sink *sink)
{
    ks_mysql_wait(sink);
    finish(sink, "COMMIT");
}

/* What cannot be rolled back must never be committed, so the connection goes. So does one with an
 * outage, which may be to a server that has become read-only. */
void ks_mysql_roll_back(struct ks_sink *sink)
{
    enum ks_status status = sink->status;
    struct ks_error *error = sink->error, unheard;
    sink->error = &unheard;
    forget_queue(sink->link);
    if (status != KS_OUTAGE && sink->link->connection) {
        receive(sink);
        sink->status = KS_OK;
        sink->link->patience = -1;
        finish(sink, "ROLLBACK");
    }
    bool is_lost = sink->status == KS_OUTAGE || sink->link->in_transaction;
    sink->status = status;
    sink->error = error;
    if (!is_lost)
        return;
    ks_mysql_close(sink);
    ks_sql_fail(sink, KS_OUTAGE, "cannot roll back");
}

bool ks_mysql_fetch(struct ks_sink *sink)
{
    struct ks_sql_link *link = sink->link;
    return link->result && (link->row = mysql_fetch_row(link->result));
}

struct ks_value ks_mysql_field(struct ks_sink *sink, int index, bool binary, struct ks_arena *arena)
{
    struct ks_sql_link *link = sink->link;
    (void)binary;
    if (!link->row[index])
        return (struct ks_value){.null = KS_NULL};
    size_t size = mysql_fetch_lengths(link->result)[index];
    return (struct ks_value){.p = (ks_u8 *)ks_strndup(arena, link->row[index], size), .size = size};
}
