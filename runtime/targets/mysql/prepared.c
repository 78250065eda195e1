/* The statements that a connection keeps prepared. One with thousands of parameters takes longer to
 * prepare than to run, so it has to outlast its batch. The library's own statements would keep over
 * a hundred bytes for each parameter, where the server's number for the statement is enough. */
#include "runtime/base/clock.h"
#include "runtime/targets/mysql/link.h"

enum {
    LEAST_LIFE = 60000, /* milliseconds, or many tables would keep pushing each other out */
    TOO_MANY_PREPARED = 1461,
    END_OF_LIST = 0xfe,
};

static bool send_command(MYSQL *connection, enum enum_server_command command, const void *bytes,
                         size_t size)
{
    return !connection->methods->db_command(connection, command, bytes, size, true, NULL);
}

/* Returns its first byte, or -1 after an error. */
static int read_packet(MYSQL *connection)
{
    return mysql_net_read_packet(connection) == packet_error ? -1 : connection->net.read_pos[0];
}

/* The answer is a zero and the statement's number, and then a list of its parameters. */
static bool prepare(MYSQL *connection, const struct ks_buffer *sql, uint32_t *id)
{
    if (!send_command(connection, COM_STMT_PREPARE, sql->start, ks_buffer_size(sql)) ||
        read_packet(connection) < 0)
        return false;
    memcpy(id, connection->net.read_pos + 1, sizeof *id);
    *id = le32toh(*id);
    int first;
    do
        first = read_packet(connection);
    while (first >= 0 && first != END_OF_LIST);
    return first >= 0;
}

static void replace(struct ks_sink *sink, struct ks_mysql_prepared *slot,
                    const struct ks_mysql_statement *statement, size_t rows)
{
    MYSQL *connection = sink->link->connection;
    uint32_t old = htole32(slot->id);
    struct ks_buffer sql = {0};
    ks_mysql_put_markers(&sql, statement, rows);
    slot->id = 0;
    bool is_prepared = (!old || send_command(connection, COM_STMT_CLOSE, &old, sizeof old)) &&
                       prepare(connection, &sql, &slot->id);
    if (!is_prepared && mysql_errno(connection) != TOO_MANY_PREPARED)
        ks_mysql_diagnose(sink, &(struct ks_mysql_request){0});
    ks_buffer_free(&sql);
}

uint32_t ks_mysql_prepared(struct ks_sink *sink, const struct ks_mysql_statement *statement,
                           size_t rows)
{
    struct ks_mysql_prepared *slots = sink->link->prepared, *oldest = slots;
    const char *sql = ks_mysql_with_markers(&sink->arena, statement);
    int64_t now = ks_now_millis();
    for (struct ks_mysql_prepared *slot = slots; slot < slots + KS_MYSQL_MOST_PREPARED; slot++) {
        if (slot->rows == rows && strcmp(slot->sql, sql) == 0) {
            slot->kept_until = now + LEAST_LIFE;
            return slot->id;
        }
        oldest = slot->kept_until < oldest->kept_until ? slot : oldest;
    }
    if (now < oldest->kept_until || !ks_sql_wait(sink))
        return 0;
    replace(sink, oldest, statement, rows);
    oldest->sql = memcpy(ks_resize(oldest->sql, strlen(sql) + 1), sql, strlen(sql) + 1);
    oldest->rows = sink->status ? 0 : rows;
    oldest->kept_until = sink->status ? 0 : now + LEAST_LIFE;
    return oldest->id;
}
