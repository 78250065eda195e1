/* bare_sqlite FILE ROWS_PER_STATEMENT REPEATS < ROWS: the least that durably inserts rows into the
 * table `bare`. It prints the seconds that took, with the rows ready in memory.
 *
 * A line of ROWS has two texts, a number and six more texts, between tabs. An empty one is NULL. */
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/base/clock.h"

enum {
    ROWS = 10000,
    COLUMNS = 9,
    COST = 2,
    TRANSACTION_ROWS = 40000,
};

static struct row {
    const char *texts[COLUMNS];
    int sizes[COLUMNS];
    double cost;
} rows[ROWS];

static sqlite3 *db;

static void check(bool failed)
{
    if (!failed)
        return;
    fprintf(stderr, "bare_sqlite: %s\n", sqlite3_errmsg(db));
    exit(1);
}

static void execute(const char *sql)
{
    check(sqlite3_exec(db, sql, NULL, NULL, NULL));
}

static void read_rows(void)
{
    for (struct row *row = rows; row < rows + ROWS; row++) {
        char *rest = NULL;
        check(getline(&rest, &(size_t){0}, stdin) < 0);
        for (int i = 0; i < COLUMNS; i++) {
            row->texts[i] = strsep(&rest, "\t\n");
            row->sizes[i] = (int)strlen(row->texts[i]);
        }
        row->cost = strtod(row->texts[COST], NULL);
    }
}

static void bind_row(sqlite3_stmt *statement, int first, const struct row *row)
{
    for (int i = 0; i < COLUMNS; i++)
        if (i == COST)
            sqlite3_bind_double(statement, first + i, row->cost);
        else
            sqlite3_bind_text(statement, first + i, row->sizes[i] ? row->texts[i] : NULL,
                              row->sizes[i], SQLITE_STATIC);
}

static void insert(int count, long total)
{
    struct ks_buffer sql = {0};
    sqlite3_stmt *statement;
    for (int i = 0; i < count; i++)
        ks_printf(&sql, "%s(?,?,?,?,?,?,?,?,?)", i ? "," : "INSERT OR FAIL INTO bare VALUES ");
    check(sqlite3_prepare_v2(db, ks_buffer_text(&sql), -1, &statement, NULL));
    ks_buffer_free(&sql);

    execute("BEGIN");
    for (long done = 0; done < total; done += count) {
        for (int i = 0; i < count; i++)
            bind_row(statement, 1 + i * COLUMNS, &rows[(done + i) % ROWS]);
        check(sqlite3_step(statement) != SQLITE_DONE);
        sqlite3_reset(statement);
        if ((done + count) % TRANSACTION_ROWS == 0)
            execute("COMMIT; BEGIN");
    }
    execute("COMMIT");
    sqlite3_finalize(statement);
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: bare_sqlite FILE ROWS_PER_STATEMENT REPEATS < ROWS\n", stderr);
        return 2;
    }
    read_rows();
    int64_t start = ks_now_millis();
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    check(sqlite3_open_v2(argv[1], &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL));
    execute("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
    insert((int)strtol(argv[2], NULL, 10), ROWS * strtol(argv[3], NULL, 10));
    check(sqlite3_close(db));
    printf("%.3f\n", (double)(ks_now_millis() - start) / 1000);
    return 0;
}
