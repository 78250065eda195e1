/* Binds a step's rows to their statements, and runs them. */
#include <sys/param.h>

#include "runtime/codecs/number.h"
#include "runtime/targets/sqlite/link.h"

enum {
    MOST_ROWS = 64, /* in one statement: more save next to nothing */
    MOST_PARAMETERS = 1024,
    FEWEST_STATEMENTS = 4,          /* that repay preparing a long one */
    MOST_STATEMENT_BYTES = 4 << 20, /* under `partial`, every row may have statements of its own */
};

static int bind_number(sqlite3_stmt *statement, int index, struct ks_sql_cell cell)
{
    int64_t whole;
    double real = 0;
    if (!ks_parse_integer(cell.bytes, (size_t)cell.size, &whole))
        return sqlite3_bind_int64(statement, index, whole);
    ks_parse_float64(cell.bytes, (size_t)cell.size, &real);
    return sqlite3_bind_double(statement, index, real);
}

static int bind_cell(sqlite3_stmt *statement, int index, enum ks_sqlite_wire wire,
                     struct ks_sql_cell cell)
{
    if (cell.size < 0)
        return sqlite3_bind_null(statement, index);
    if (wire > KS_SQLITE_BLOB)
        return sqlite3_bind_text(statement, index, (char *)cell.bytes, cell.size, SQLITE_STATIC);
    if (wire < KS_SQLITE_REAL)
        return sqlite3_bind_int64(statement, index, ks_sqlite_word(cell));
    if (wire == KS_SQLITE_REAL)
        return sqlite3_bind_double(statement, index, ks_sqlite_double(cell));
    if (wire == KS_SQLITE_NUMBER)
        return bind_number(statement, index, cell);
    return sqlite3_bind_blob(statement, index, cell.bytes, cell.size, SQLITE_STATIC);
}

/* The row's first cells, to the parameters after the first `skipped`. */
static void bind_row(struct ks_sink *sink, sqlite3_stmt *statement, int skipped,
                     const struct ks_sql_row *row, int count)
{
    const struct ks_sql_kind *kind = row->kind;
    ks_sql_split(row->bytes, count, kind->cells);
    for (int i = 0; i < count; i++) {
        int result = bind_cell(statement, skipped + i + 1, ks_cell_column(kind->write, i)->wire,
                               kind->cells[i]);
        if (result)
            ks_sqlite_check(sink, result);
    }
}

/* SQLite cannot make a deferred key immediate, but it tells at any time whether one is broken. */
void ks_sqlite_check_deferred(struct ks_sink *sink)
{
    int are_broken = 0, unused;
    sqlite3_db_status(sink->link->db, SQLITE_DBSTATUS_DEFERRED_FKS, &are_broken, &unused, false);
    if (are_broken)
        ks_sqlite_refuse(sink, "FOREIGN KEY constraint failed", true);
}

/* Returns whether it has selected or changed a row. */
static bool finds_row(struct ks_sink *sink, sqlite3_stmt *statement)
{
    if (sink->status)
        return false;
    int result = sqlite3_step(statement);
    /* The statement was accepted when it was prepared, so this is an expression of the table's that
     * cannot take the row's values, as json() cannot take any text. */
    if (result == SQLITE_ERROR)
        ks_sqlite_refuse(sink,
                         sink->discreet ? "an expression of the table failed on it: " KS_HIDDEN
                                        : ks_strdup(&sink->arena, sqlite3_errmsg(sink->link->db)),
                         false);
    ks_sqlite_check(sink, result);
    sqlite3_reset(statement);
    if (!sink->defers)
        ks_sqlite_check_deferred(sink);
    return sqlite3_stmt_readonly(statement) ? result == SQLITE_ROW
                                            : sqlite3_changes(sink->link->db) > 0;
}

static void write_row(struct ks_sink *sink, sqlite3_stmt *const *prepared, struct ks_sql_row *row)
{
    const struct ks_sqlite_dml *dml = row->kind->statements;
    ks_each(statement, &dml->statements) {
        bind_row(sink, *prepared, 0, row, sqlite3_bind_parameter_count(*prepared));
        bool found = finds_row(sink, *prepared++);
        if (sink->status || (statement->finding == KS_SQLITE_SUFFICES && found))
            return;
        if (statement->finding == KS_SQLITE_COUNTS_MISSES && !found)
            row->unmatched = true;
        if (statement->finding == KS_SQLITE_MUST_FIND && !found)
            ks_sqlite_refuse(sink, ks_sql_missing_row(&sink->arena, row->kind), false);
        if (statement->finding == KS_SQLITE_MUST_NOT_FIND && found)
            ks_sqlite_refuse(sink, ks_sql_guard_refusal(&sink->arena, row->kind, statement->cell),
                             false);
    }
}

/* Writes as many rows as fill long statements, and returns how many that is. Where one is refused,
 * the count of changes says how far it got, at least. */
static size_t write_in_bulk(struct ks_sink *sink, const struct ks_sql_step *step)
{
    const struct ks_sqlite_dml *dml = step->kind->statements;
    int width = step->kind->write->column_count;
    int count = dml->head ? MIN(MOST_ROWS, MOST_PARAMETERS / width) : 0;
    if (count < 2 || step->count < FEWEST_STATEMENTS * (size_t)count)
        return 0;
    sqlite3_stmt *statement = ks_sqlite_prepared(
        sink, ks_sqlite_insert_of(&sink->arena, dml->head, dml->tail, width, count));
    size_t done = 0;
    for (; !sink->status && done + (size_t)count <= step->count; done += (size_t)count) {
        for (int i = 0; i < count; i++)
            bind_row(sink, statement, i * width, step->rows[done + (size_t)i], width);
        finds_row(sink, statement);
        if (sink->status == KS_REFUSED)
            sink->link->refusal.row =
                step->rows[done + (size_t)(sqlite3_changes(sink->link->db) % count)];
    }
    return done;
}

/* Even under NOT NULL, SQLite takes a NULL there for a request to number the row. */
static void check_rowids(struct ks_sink *sink, const struct ks_sql_step *step)
{
    const struct ks_sql_kind *kind = step->kind;
    const char *name = ks_sqlite_table(kind->live)->rowid;
    int cell = name && ks_sql_inserts(kind) ? ks_cell_named(kind->write, name) : -1;
    for (size_t i = 0; cell >= 0 && i < step->count && !sink->status; i++) {
        ks_sql_split(step->rows[i]->bytes, cell + 1, kind->cells);
        if (kind->cells[cell].size >= 0)
            continue;
        ks_sqlite_refuse(
            sink,
            ks_format(&sink->arena, "NOT NULL constraint failed: %s.%s", kind->live->name, name),
            false);
        sink->link->refusal.row = step->rows[i];
    }
}

void ks_sqlite_send(struct ks_sink *sink, const struct ks_sql_step *step)
{
    const struct ks_sqlite_dml *dml = step->kind->statements;
    sqlite3_stmt **prepared = ks_new_array(&sink->arena, sqlite3_stmt *, dml->statements.count);
    check_rowids(sink, step);
    if (sink->link->statement_bytes > MOST_STATEMENT_BYTES)
        ks_sqlite_forget_statements(sink->link);
    for (size_t i = 0; i < dml->statements.count; i++)
        prepared[i] = ks_sqlite_prepared(sink, dml->statements.items[i].sql);
    for (size_t i = write_in_bulk(sink, step); i < step->count && !sink->status; i++) {
        write_row(sink, prepared, step->rows[i]);
        if (sink->status == KS_REFUSED)
            sink->link->refusal.row = step->rows[i];
    }
}

/* The store's numbers are text too, and their columns' affinity converts them. */
void ks_sqlite_insert(struct ks_sink *sink, const char *table, const struct ks_write *write,
                      struct ks_sql_cell *const *rows, size_t count)
{
    const char *head = ks_sqlite_insert_head(&sink->arena, "INSERT", table, write);
    sqlite3_stmt *statement = ks_sqlite_prepared(
        sink, ks_sqlite_insert_of(&sink->arena, head, "", write->column_count, 1));
    for (size_t row = 0; row < count && !sink->status; row++) {
        for (int i = 0; i < write->column_count; i++) {
            bool is_binary = strcmp(ks_cell_column(write, i)->type, sink->dialect->own.bytes) == 0;
            bind_cell(statement, i + 1, is_binary ? KS_SQLITE_BLOB : KS_SQLITE_TEXT, rows[row][i]);
        }
        ks_sqlite_check(sink, sqlite3_step(statement));
        sqlite3_reset(statement);
    }
}
