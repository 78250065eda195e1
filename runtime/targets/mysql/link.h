/* One connection, which is always in a transaction, and the parts of the driver.
 *
 * Statements are queued, and go out many to a packet. The server stops at the first that fails, as
 * the engine's operations do. One packet is in flight while the next is put together. */
#pragma once

#include <mysql.h>

#include "runtime/sql/session.h"
#include "runtime/targets/mysql/dml.h"

enum {
    KS_MYSQL_FOREVER = 1 << 26,     /* seconds, for a lock */
    KS_MYSQL_KEPT_PACKET = 1 << 19, /* a larger one's memory is given back */
    KS_MYSQL_MOST_PREPARED = 4,     /* each takes megabytes of the server's */
};

/* A statement that is yet to be answered. All of it is optional. */
struct ks_mysql_request {
    /* Looks at its answer, which is the link's `result` and `found`. */
    void (*check)(struct ks_sink *sink, const struct ks_mysql_request *request);
    const struct ks_live_table *guarded; /* which is stale if the statement does not find it */

    const struct ks_mysql_statement *statement;
    struct ks_sql_row **rows;
    size_t count;
};

struct ks_mysql_requests {
    struct ks_mysql_request *items;
    size_t count, capacity;
};

struct ks_mysql_prepared {
    char *sql; /* as it is for one row */
    size_t rows;
    uint32_t id; /* 0 if the server had no room for it */
    int64_t kept_until;
};

struct ks_sql_link {
    MYSQL *connection;
    bool is_mariadb;
    const char *database;
    size_t largest_packet;
    bool in_transaction;
    bool has_user_lock; /* until the transaction ends */
    int patience;       /* as the session has it */

    struct ks_buffer packet;
    struct ks_mysql_requests queued, sent;
    struct ks_mysql_prepared prepared[KS_MYSQL_MOST_PREPARED];

    /* Of the last answer. */
    MYSQL_RES *result;
    MYSQL_ROW row;
    int64_t found; /* rows that it selected, or that it was to change */

    struct ks_sql_refusal refusal;
    bool was_kept_waiting; /* the last failure was a deadlock, or a lock that took too long */
};

extern const struct ks_sql_driver ks_mysql_driver;
extern const struct ks_sql_reader ks_mysql_reader;
extern const struct ks_sink_kind ks_mysql_sink;

#define KS_MYSQL_PART(part) extern __typeof__(*ks_mysql_driver.part) ks_mysql_##part
KS_MYSQL_PART(connect);
KS_MYSQL_PART(close);
KS_MYSQL_PART(commit);
KS_MYSQL_PART(roll_back);
KS_MYSQL_PART(execute);
KS_MYSQL_PART(send);
KS_MYSQL_PART(wait);
KS_MYSQL_PART(fetch);
KS_MYSQL_PART(field);
KS_MYSQL_PART(describe);
KS_MYSQL_PART(guard);
KS_MYSQL_PART(insert);
KS_MYSQL_PART(explain_wait);

/* Runs a statement, for ks_sql_fetch. Text goes into it through ks_mysql_string. */
void ks_mysql_query(struct ks_sink *sink, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

void ks_mysql_queue(struct ks_sink *sink, const char *sql, struct ks_mysql_request request);

/* The same in two parts, between which the caller appends the statement to the link's packet. It
 * takes about `size` bytes at most. Returns false after a failure. */
bool ks_mysql_start_statement(struct ks_sink *sink, size_t size);
void ks_mysql_end_statement(struct ks_sink *sink, struct ks_mysql_request request);

/* Is there room for so many more bytes, in a packet of the usual size? */
bool ks_mysql_has_room(const struct ks_sql_link *link, size_t size);

/* Sends the link's packet, which holds the queued requests, once the last one has been answered. */
void ks_mysql_flush(struct ks_sink *sink, enum enum_server_command command);

/* prepared.c */

/* The server's number for the statement with so many rows, or 0 if it has to go as text. */
uint32_t ks_mysql_prepared(struct ks_sink *sink, const struct ks_mysql_statement *statement,
                           size_t rows);

/* errors.c */

/* Fails with the connection's last error, classed by its number. */
void ks_mysql_diagnose(struct ks_sink *sink, const struct ks_mysql_request *request);

/* Fails with KS_REFUSED. `row` is NULL unless it is known to be at fault. */
void ks_mysql_refuse(struct ks_sink *sink, const struct ks_sql_row *row, const char *why);
