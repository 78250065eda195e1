/* The best that a sink can do with a statement for each row: prepared once, binary parameters,
 * and never a wait inside a transaction.
 *
 * usage: row_by_row STATEMENT ROWS_PER_TRANSACTION < binary COPY tuples, with DATABASE_URL set */
#include <err.h>
#include <libpq-fe.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/base/buffer.h"
#include "runtime/targets/postgres/cells.h"

enum {
    MOST_COLUMNS = 64
};

static const ks_u8 *send_row(PGconn *conn, const ks_u8 *row)
{
    struct ks_sql_cell cells[MOST_COLUMNS];
    const char *values[MOST_COLUMNS];
    int sizes[MOST_COLUMNS], formats[MOST_COLUMNS];
    int count = ks_pg_get16(row);
    ks_pg_split(row, count, cells);
    const ks_u8 *end = row;
    for (int i = 0; i < count; i++) {
        values[i] = cells[i].size < 0 ? NULL : (const char *)cells[i].bytes;
        sizes[i] = cells[i].size;
        formats[i] = 1;
        end = ks_pg_next_cell(cells[i].bytes - KS_PG_LENGTH_SIZE);
    }
    if (!PQsendQueryPrepared(conn, "row", count, values, sizes, formats, 0))
        errx(1, "%s", PQerrorMessage(conn));
    return end;
}

/* What a pipeline holds between two syncs is one transaction. */
static void commit(PGconn *conn)
{
    PQpipelineSync(conn);
    for (bool synced = false; !synced;) {
        PGresult *result = PQgetResult(conn);
        if (PQstatus(conn) == CONNECTION_BAD || (result && *PQresultErrorMessage(result)))
            errx(1, "%s", PQerrorMessage(conn));
        synced = PQresultStatus(result) == PGRES_PIPELINE_SYNC;
        PQclear(result);
    }
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(2, "usage: row_by_row STATEMENT ROWS_PER_TRANSACTION");
    struct ks_buffer rows = {0};
    for (size_t size; (size = fread(ks_buffer_room(&rows, BUFSIZ), 1, BUFSIZ, stdin));)
        rows.at += size;

    PGconn *conn = PQconnectdb(getenv("DATABASE_URL"));
    PGresult *prepared = PQprepare(conn, "row", argv[1], 0, NULL);
    if (PQresultStatus(prepared) != PGRES_COMMAND_OK || !PQenterPipelineMode(conn))
        errx(1, "%s", PQerrorMessage(conn));
    PQclear(prepared);

    long batch = strtol(argv[2], NULL, 10);
    for (const ks_u8 *at = rows.start; at < rows.at;) {
        for (long i = 0; i < batch && at < rows.at; i++)
            at = send_row(conn, at);
        commit(conn);
    }
    PQfinish(conn);
    ks_buffer_free(&rows);
    return 0;
}
