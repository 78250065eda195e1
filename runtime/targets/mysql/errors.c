/* What a failure means. Both servers go by the same numbers, as far as both have them. */
#include "runtime/targets/mysql/link.h"

enum {
    DUPLICATE = 1062,
    SYNTAX = 1064,
    NO_SUCH_TABLE = 1146,
    LOCK_TIMEOUT = 1205,
    DEADLOCK = 1213,
    HAS_CHILD = 1451,
    HAS_NO_PARENT = 1452,
    NO_PARTITION = 1526,
    OVERFLOW = 1690,
};

/* The first that has a number decides. */
static const struct {
    enum ks_status status;
    unsigned first, last;
} classes[] = {
    {KS_DENIED, 1044, 1045},                           /* access denied */
    {KS_DENIED, 1049, 1049},                           /* no such database */
    {KS_DENIED, 1130, 1130},                           /* not from this host */
    {KS_DENIED, 1251, 1251},                           /* not by this method */
    {KS_DENIED, 1524, 1524},                           /* the account's method is turned off */
    {KS_DENIED, 1698, 1698},                           /* access denied */
    {KS_DENIED, 1820, 1820},                           /* the password has expired */
    {KS_DENIED, 1862, 1862},  {KS_DENIED, 2059, 2061}, /* the client lacks the method */
    {KS_DENIED, 3118, 3118},                           /* the account is locked */
    {KS_DENIED, 3159, 3159},                           /* only with TLS */
    {KS_DENIED, 4151, 4151},                           /* the account is locked */
    {KS_DENIED, 5010, 5010},                           /* the client will not use the method */

    {KS_FAULT, 167, 167},   /* AUTO_INCREMENT has run out */
    {KS_FAULT, 1153, 1153}, /* a proxy takes smaller packets than its server */

    {KS_OUTAGE, 1020, 1021}, /* a row has changed since it was read; the disk is full */
    {KS_OUTAGE, 1037, 1041}, /* out of memory or connections */
    {KS_OUTAGE, 1047, 1047}, /* a Galera node is not ready */
    {KS_OUTAGE, 1053, 1053}, /* shutting down */
    {KS_OUTAGE, 1114, 1114}, /* the table is full */
    {KS_OUTAGE, 1129, 1129}, /* this host is blocked for now */
    {KS_OUTAGE, 1135, 1135}, /* out of threads */
    {KS_OUTAGE, 1152, 1161}, /* the network */
    {KS_OUTAGE, 1180, 1181}, /* during a commit or a rollback */
    {KS_OUTAGE, 1184, 1184}, /* the connection was aborted */
    {KS_OUTAGE, 1203, 1203}, /* too many connections of this account */
    {KS_OUTAGE, 1205, 1206}, /* a lock took too long; too many locks */
    {KS_OUTAGE, 1213, 1213}, /* deadlock */
    {KS_OUTAGE, 1226, 1226}, /* the account is over a quota */
    {KS_OUTAGE, 1290, 1290}, /* read-only */
    {KS_OUTAGE, 1317, 1317}, /* cancelled */
    {KS_OUTAGE, 1412, 1412}, /* the table was rebuilt under this transaction */
    {KS_OUTAGE, 1461, 1461}, /* too many prepared statements */
    {KS_OUTAGE, 1637, 1637}, /* too many transactions */
    {KS_OUTAGE, 1792, 1792}, /* read-only */
    {KS_OUTAGE, 1836, 1836},  {KS_OUTAGE, 1927, 1927}, /* the session was killed */
    {KS_OUTAGE, 1969, 1969},                           /* max_statement_time */
    {KS_OUTAGE, 2000, 2999}, /* the client's own: no connection, or a lost one */
    {KS_OUTAGE, 3024, 3024}, /* max_execution_time */
    {KS_OUTAGE, 3032, 3032}, /* offline */
    {KS_OUTAGE, 3100, 3101}, /* Group Replication has rolled back */
    {KS_OUTAGE, 3169, 3169}, /* the session was killed */
    {KS_OUTAGE, 4031, 4031}, /* or was silent for too long */
    {KS_OUTAGE, 5000, 5999}, /* the client's own */
    {KS_OUTAGE, 9501, 9501}, /* RDS Proxy has no connection to the server */

    {KS_REFUSED, 1118, 1118}, /* too large for a page */
    {KS_REFUSED, 1265, 1265}, /* it would be cut */
    {KS_REFUSED, 1267, 1267}, /* a key has a character that its column's set lacks */
    {KS_REFUSED, 1270, 1271}, {KS_REFUSED, 1300, 1300},
    {KS_REFUSED, 1366, 1366}, /* so has a value */
    {KS_REFUSED, 1411, 1411}, /* a function cannot take it */
    {KS_REFUSED, 3751, 3752}, /* nor an index on an expression */
    {KS_REFUSED, 3819, 3819}, /* a CHECK */
    {KS_REFUSED, 3854, 3854}, /* a character that the set lacks */
    {KS_REFUSED, 3988, 3988},
};

/* Classes 22 and 23 are bad data and broken constraints. A trigger's SIGNAL has class 45, and may
 * bring any number. */
static enum ks_status classify(unsigned number, const char *state)
{
    if (strncmp(state, "45", 2) == 0)
        return KS_REFUSED;
    for (size_t i = 0; i < KS_COUNT(classes); i++)
        if (number >= classes[i].first && number <= classes[i].last)
            return classes[i].status;
    return strncmp(state, "22", 2) == 0 || strncmp(state, "23", 2) == 0 ? KS_REFUSED : KS_FAULT;
}

void ks_mysql_refuse(struct ks_sink *sink, const struct ks_sql_row *row, const char *why)
{
    if (!sink->status)
        sink->link->refusal = (struct ks_sql_refusal){.why = why, .row = row};
    ks_sql_fail(sink, KS_REFUSED, "%s", why);
}

static const char *message_for(struct ks_sink *sink, const struct ks_mysql_request *request,
                               enum ks_status status)
{
    unsigned number = mysql_errno(sink->link->connection);
    const char *message = mysql_error(sink->link->connection);
    if (request->statement && request->statement->tests_key && number == OVERFLOW &&
        (strstr(message, "'~0 + ") || strstr(message, "'(~(0) + ")))
        return ks_format(&sink->arena,
                         "a row of table \"%s\" with other keys has the same value in a unique "
                         "index",
                         request->rows[0]->kind->live->name);
    bool may_quote = status == KS_REFUSED || number == SYNTAX || number == NO_PARTITION;
    return may_quote && sink->discreet
               ? ks_format(&sink->arena, "the database refused it, with error %u: " KS_HIDDEN,
                           number)
               : ks_format(&sink->arena, "%s (error %u)", message, number);
}

void ks_mysql_diagnose(struct ks_sink *sink, const struct ks_mysql_request *request)
{
    struct ks_sql_link *link = sink->link;
    unsigned number = mysql_errno(link->connection);
    enum ks_status status = classify(number, mysql_sqlstate(link->connection));
    const char *message = message_for(sink, request, status);

    /* A deadlock takes the savepoint with it, so it counts even after a refusal. */
    if (status == KS_OUTAGE && sink->status == KS_REFUSED)
        sink->status = KS_OK;
    link->was_kept_waiting = number == LOCK_TIMEOUT || number == DEADLOCK;
    if (request->guarded && number == NO_SUCH_TABLE)
        status = KS_STALE;
    if (status == KS_DENIED && sink->is_connected)
        status = KS_FAULT;
    if (status == KS_REFUSED && !sink->status)
        link->refusal = (struct ks_sql_refusal){
            .why = message,
            .row = request->count == 1 ? request->rows[0] : NULL,
            .is_duplicate = number == DUPLICATE,
            .by_foreign_key = number == HAS_CHILD || number == HAS_NO_PARENT,
        };
    ks_sql_fail(sink, status, "%s", message);
}
