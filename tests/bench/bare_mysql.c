/* bare_mysql PORT DATABASE METHOD REPEATS < ROWS: the least that inserts rows into the table `bare`
 * without changing a value. It prints the seconds that took, with the rows ready in memory.
 *
 * A line of ROWS has a time in ISO 8601, a text, a number and six more texts, between tabs. An
 * empty one is NULL, and none has a quote. METHOD is array, text or prepared. */
#include <mysql.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/arena.h"
#include "runtime/base/buffer.h"
#include "runtime/base/clock.h"

enum {
    ROWS = 10000,
    COLUMNS = 9,
    COST = 2,
    STATEMENT_ROWS = 1000,
    TRANSACTION_ROWS = 40000,
};

/* By column, as an array of parameters wants them. */
static char *texts[COLUMNS][ROWS], indicators[COLUMNS][ROWS];
static unsigned long sizes[COLUMNS][ROWS];
static MYSQL_TIME times[ROWS], *time_pointers[ROWS];
static double costs[ROWS];

static MYSQL *connection;

static void check(int failed)
{
    if (!failed)
        return;
    fprintf(stderr, "bare_mysql: %s\n", mysql_error(connection));
    exit(1);
}

static unsigned next_number(char **at)
{
    unsigned number = (unsigned)strtoul(*at, at, 10);
    ++*at;
    return number;
}

static void read_rows(void)
{
    for (int row = 0; row < ROWS; row++) {
        char *rest = NULL;
        check(getline(&rest, &(size_t){0}, stdin) < 0);
        for (int i = 0; i < COLUMNS; i++) {
            texts[i][row] = strsep(&rest, "\t\n");
            sizes[i][row] = strlen(texts[i][row]);
            indicators[i][row] = sizes[i][row] ? STMT_INDICATOR_NONE : STMT_INDICATOR_NULL;
        }
        MYSQL_TIME *t = time_pointers[row] = &times[row];
        unsigned *parts[] = {&t->year, &t->month, &t->day, &t->hour, &t->minute, &t->second};
        char *at = texts[0][row];
        for (size_t i = 0; i < KS_COUNT(parts); i++)
            *parts[i] = next_number(&at);
        t->second_part = next_number(&at);
        costs[row] = strtod(texts[COST][row], NULL);
    }
}

static char *insert_of(int first, int count, bool has_markers)
{
    struct ks_buffer sql = {0};
    ks_puts(&sql, "INSERT INTO bare VALUES ");
    for (int row = first; row < first + count; row++) {
        for (int i = 0; i < COLUMNS; i++) {
            const char *text = texts[i][row], *quote = i == COST ? "" : "'";
            ks_puts(&sql, i ? "," : row > first ? ",(" : "(");
            if (has_markers || !*text)
                ks_puts(&sql, has_markers ? "?" : "NULL");
            else
                ks_printf(&sql, "%s%s%s", quote, text, quote);
        }
        ks_putc(&sql, ')');
    }
    return (char *)ks_buffer_text(&sql);
}

static MYSQL_BIND parameter(int column, int row, bool is_array)
{
    MYSQL_BIND bind = {.buffer_type = MYSQL_TYPE_STRING,
                       .buffer = is_array ? (void *)&texts[column][row] : texts[column][row],
                       .length = &sizes[column][row]};
    if (column == 0)
        bind = (MYSQL_BIND){.buffer_type = MYSQL_TYPE_DATETIME,
                            .buffer = is_array ? (void *)&time_pointers[row] : &times[row]};
    if (column == COST)
        bind = (MYSQL_BIND){.buffer_type = MYSQL_TYPE_DOUBLE, .buffer = &costs[row]};
    if (is_array)
        bind.u.indicator = &indicators[column][row];
    else
        bind.is_null = &indicators[column][row];
    return bind;
}

/* Sends `count` rows at a time. */
static void insert(const char *method, int count, long total)
{
    static MYSQL_BIND binds[STATEMENT_ROWS * COLUMNS];
    bool is_array = strcmp(method, "array") == 0, is_text = strcmp(method, "text") == 0;
    char *statements[ROWS / STATEMENT_ROWS];
    for (int i = 0; i < ROWS / STATEMENT_ROWS; i++)
        statements[i] = insert_of(i * STATEMENT_ROWS, is_array ? 1 : count, !is_text);

    int64_t start = ks_now_millis();
    MYSQL_STMT *prepared = mysql_stmt_init(connection);
    check(!is_text && mysql_stmt_prepare(prepared, statements[0], strlen(statements[0])));
    check(is_array && mysql_stmt_attr_set(prepared, STMT_ATTR_ARRAY_SIZE, &count));
    for (long done = 0; done < total; done += count) {
        int first = (int)(done % ROWS);
        for (int i = 0; !is_text && i < (is_array ? 1 : count) * COLUMNS; i++)
            binds[i] = parameter(i % COLUMNS, first + i / COLUMNS, is_array);
        check(is_text ? mysql_query(connection, statements[first / STATEMENT_ROWS])
                      : mysql_stmt_bind_param(prepared, binds) || mysql_stmt_execute(prepared));
        check((done + count) % TRANSACTION_ROWS == 0 && mysql_commit(connection));
    }
    check(mysql_commit(connection));
    printf("%.3f\n", (double)(ks_now_millis() - start) / 1000);
}

int main(int argc, char **argv)
{
    if (argc != 5) {
        fputs("usage: bare_mysql PORT DATABASE array|text|prepared REPEATS < ROWS\n", stderr);
        return 2;
    }
    connection = mysql_init(NULL);
    mysql_options(connection, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &(my_bool){false});
    check(!mysql_real_connect(connection, "127.0.0.1", "kspec", getenv("MYSQL_PWD"), argv[2],
                              (unsigned)strtol(argv[1], NULL, 10), NULL, 0));
    check(mysql_query(connection, "SET autocommit = 0, sql_mode = 'STRICT_ALL_TABLES'"));
    read_rows();
    insert(argv[3], strcmp(argv[3], "array") == 0 ? ROWS : STATEMENT_ROWS,
           ROWS * strtol(argv[4], NULL, 10));
    return 0;
}
