/* Sends a step's rows: as an array of parameters where MariaDB can take one, else many to a
 * statement where the statement allows it, and else with statements of their own. */
#include <sys/param.h>

#include "runtime/targets/mysql/changes.h"
#include "runtime/targets/mysql/link.h"
#include "runtime/targets/mysql/values.h"

enum {
    FEWEST_IN_ARRAY = 32, /* preparing takes a round trip of its own, where text joins the queue */
    LARGE_ROW = 1 << 16,  /* which escapes might double */
    MOST_IN_STATEMENT = 1000,
    MOST_PARAMETERS = 8192,
    LOOK_AHEAD = 8, /* rows, whose memory is asked for early: sorting has scattered them */
    FAR = 3,        /* milliseconds of a round trip */
};

/* Of an array only the count is known, so any of its rows stand for those that found none. */
static void check_finding(struct ks_sink *sink, const struct ks_mysql_request *request)
{
    const struct ks_mysql_statement *statement = request->statement;
    const struct ks_sql_row *row = request->rows[0];
    size_t found = (size_t)sink->link->found;
    if (statement->finding == KS_MYSQL_COUNTS_MISSES)
        for (size_t i = found; i < request->count; i++)
            request->rows[i]->unmatched = true;
    if (statement->finding == KS_MYSQL_MUST_FIND && !found)
        ks_mysql_refuse(sink, row, ks_sql_missing_row(&sink->arena, row->kind));
    if (statement->finding == KS_MYSQL_MUST_NOT_FIND && found)
        ks_mysql_refuse(sink, row, ks_sql_guard_refusal(&sink->arena, row->kind, statement->cell));
}

static struct ks_mysql_request request_for(const struct ks_mysql_statement *statement,
                                           struct ks_sql_row **rows)
{
    return (struct ks_mysql_request){
        .check = statement->finding ? check_finding : NULL, .statement = statement, .rows = rows};
}

static const struct ks_sql_cell *cells_of(const struct ks_sql_row *row)
{
    ks_sql_split(row->bytes, row->kind->write->column_count, row->kind->cells);
    return row->kind->cells;
}

/* Queues one statement, and returns how many of the rows it takes. */
static size_t send_text(struct ks_sink *sink, const struct ks_mysql_statement *statement,
                        struct ks_sql_row **rows, size_t count)
{
    struct ks_buffer *packet = &sink->link->packet;
    struct ks_mysql_request request = request_for(statement, rows);
    size_t frame = strlen(statement->head) + strlen(statement->tail);
    size_t fixed = frame + ks_mysql_literals_size(statement, 0);
    if (!ks_mysql_start_statement(sink, frame + ks_mysql_literals_size(statement, rows[0]->size)))
        return count;
    do {
        ks_puts(packet, request.count ? statement->separator : statement->head);
        ks_mysql_put_literals(packet, statement, cells_of(rows[request.count++]));
    } while (request.count < count && request.count < MOST_IN_STATEMENT &&
             ks_mysql_has_room(sink->link, fixed + 2 * (size_t)rows[request.count]->size));
    ks_puts(packet, statement->tail);
    ks_mysql_end_statement(sink, request);
    return request.count;
}

/* Takes the cells of a step's row, and asks for later ones. A row often spans two cache lines. */
static const struct ks_sql_cell *cells_at(const struct ks_sql_step *step, size_t row)
{
    if (row + 2 * (size_t)LOOK_AHEAD < step->count) {
        const struct ks_sql_row *soon = step->rows[row + LOOK_AHEAD];
        __builtin_prefetch(step->rows[row + 2 * (size_t)LOOK_AHEAD]);
        __builtin_prefetch(soon->bytes);
        __builtin_prefetch(soon->bytes + soon->size);
    }
    return cells_of(step->rows[row]);
}

/* The library's own arrays would cost a copy, and could not be cut to the size of a packet. */
static void send_array(struct ks_sink *sink, const struct ks_sql_step *step,
                       const struct ks_mysql_statement *statement)
{
    struct ks_sql_link *link = sink->link;
    if (!ks_sql_wait(sink))
        return;
    const char *sql = ks_mysql_with_markers(&sink->arena, statement);
    MYSQL_STMT *prepared = mysql_stmt_init(link->connection);
    if (mysql_stmt_prepare(prepared, sql, strlen(sql)))
        ks_mysql_diagnose(sink, &(struct ks_mysql_request){0});
    for (size_t done = 0; done < step->count && !sink->status;) {
        struct ks_mysql_request request = request_for(statement, step->rows + done);
        ks_mysql_start_array(&link->packet, statement, (uint32_t)prepared->stmt_id);
        do {
            ks_mysql_put_parameters(&link->packet, statement, cells_at(step, done++));
            request.count++;
        } while (done < step->count && ks_mysql_has_room(link, 4 * (size_t)step->rows[done]->size));
        ks_mysql_end_statement(sink, request);
        ks_mysql_flush(sink, COM_STMT_BULK_EXECUTE);
    }
    ks_mysql_wait(sink);
    mysql_stmt_close(prepared);
}

/* How many rows go in a prepared statement, which saves the server their parsing; 0 for none. A
 * packet of text holds more, and that counts for more where the server is far. */
static size_t prepared_length(const struct ks_sink *sink, const struct ks_sql_kind *kind)
{
    if (kind->method == KS_SQL_DELETE || !kind->write->column_count || sink->link->is_mariadb ||
        sink->round_trip >= FAR)
        return 0;
    return MIN(MOST_IN_STATEMENT, MOST_PARAMETERS / (size_t)kind->write->column_count);
}

static bool fit_in_a_packet(const struct ks_sql_link *link, struct ks_sql_row **rows, size_t count)
{
    size_t size = MOST_PARAMETERS; /* for the packet's start */
    for (size_t i = 0; i < count; i++)
        size += ks_mysql_execution_size(rows[i]);
    return size < MIN(KS_MYSQL_KEPT_PACKET, link->largest_packet);
}

/* Returns false if the rows have to go as text. */
static bool send_prepared(struct ks_sink *sink, const struct ks_mysql_statement *statement,
                          struct ks_sql_row **rows, size_t count)
{
    uint32_t id =
        fit_in_a_packet(sink->link, rows, count) ? ks_mysql_prepared(sink, statement, count) : 0;
    if (id && sink->link->queued.count)
        ks_mysql_flush(sink, COM_QUERY);
    if (!id || sink->status)
        return false;
    struct ks_mysql_request request = request_for(statement, rows);
    request.count = count;
    ks_mysql_put_execution(&sink->link->packet, statement, id, rows, count);
    ks_mysql_end_statement(sink, request);
    ks_mysql_flush(sink, COM_STMT_EXECUTE);
    return true;
}

static void send_lists(struct ks_sink *sink, const struct ks_sql_step *step,
                       const struct ks_mysql_statement *statement)
{
    size_t length = prepared_length(sink, step->kind), done = 0;
    while (length && done + length <= step->count &&
           send_prepared(sink, statement, step->rows + done, length))
        done += length;
    while (done < step->count)
        done += send_text(sink, statement, step->rows + done, step->count - done);
}

void ks_mysql_send(struct ks_sink *sink, const struct ks_sql_step *step)
{
    const struct ks_mysql_dml *dml = step->kind->statements;
    const struct ks_mysql_statement *first = dml->statements.items;
    const char *why;
    const struct ks_sql_row *changed = ks_mysql_find_change(&sink->arena, step, &why);
    if (changed) {
        ks_mysql_wait(sink);
        ks_mysql_refuse(sink, changed, why);
    } else if (dml->takes_arrays &&
               (step->count >= FEWEST_IN_ARRAY || step->rows[0]->size > LARGE_ROW)) {
        send_array(sink, step, first);
    } else if (dml->statements.count == 1 && first->separator) {
        send_lists(sink, step, first);
    } else {
        for (size_t i = 0; i < step->count && !sink->status; i++)
            ks_each(statement, &dml->statements)
                send_text(sink, statement, step->rows + i, 1);
    }
}

/* The store's cells are all text or bytes, and the server converts a string of bytes to either. */
void ks_mysql_insert(struct ks_sink *sink, const char *table, const struct ks_write *write,
                     struct ks_sql_cell *const *rows, size_t count)
{
    struct ks_mysql_statement statement = ks_mysql_plain_insert(&sink->arena, table, write);
    ks_each(piece, &statement.pieces)
        piece->wire = KS_MYSQL_BYTES;
    for (size_t i = 0; i < count; i++) {
        size_t size = 0;
        for (int cell = 0; cell < write->column_count; cell++)
            size += rows[i][cell].size > 0 ? (size_t)rows[i][cell].size : 0;
        size = strlen(statement.head) + ks_mysql_literals_size(&statement, size);
        if (!ks_mysql_start_statement(sink, size))
            break;
        ks_puts(&sink->link->packet, statement.head);
        ks_mysql_put_literals(&sink->link->packet, &statement, rows[i]);
        ks_mysql_end_statement(sink, (struct ks_mysql_request){0});
    }
    ks_mysql_wait(sink);
}
