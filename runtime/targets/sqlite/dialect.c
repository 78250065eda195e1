/* The dialect's facts, and its DDL.
 *
 * ALTER TABLE can neither drop NOT NULL nor change a type. Neither is in the stored rows, though,
 * so both are done as SQLite's manual says: by editing the table's text in sqlite_schema. That
 * keeps its indexes, triggers and children, which a copy of the table would not. */
#include "runtime/targets/sqlite/dialect.h"

#include "runtime/catalogue/quote.h"
#include "runtime/targets/sqlite/creation.h"
#include "runtime/targets/sqlite/dml.h"

enum {
    LETTER_PIECE = 1 << 26 /* a row holds 10^9 bytes */
};

static const char *string(struct ks_arena *arena, const char *text)
{
    return ks_sql_quote(arena, text, "'");
}

/* Outside a STRICT table, the word ANY would give a numeric affinity. */
static const char *column_line(struct ks_arena *arena, const char *name, const char *type,
                               bool not_null)
{
    bool has_type = strcmp(type, KS_SQLITE_ANY) != 0;
    return ks_format(arena, "%s%s%s%s", ks_sql_name(arena, name), has_type ? " " : "",
                     has_type ? type : "", not_null ? " NOT NULL" : "");
}

/* Indexes and tables share one set of names, and no topic has brackets in its own. */
static void add_index(struct ks_arena *arena, const char *table, const struct ks_table *plan,
                      const short *columns, struct ks_strings *statements)
{
    struct ks_strings bare = {0};
    struct ks_strings quoted = ks_sql_column_names(arena, &ks_sqlite_dialect, plan, columns);
    for (; *columns >= 0; columns++)
        ks_push(arena, &bare, plan->columns[*columns].name);
    const char *name = ks_format(arena, "%s(%s)", table, ks_join(arena, &bare, ", "));
    const char *sql = ks_format(arena, "CREATE INDEX %s ON %s (%s)", ks_sql_name(arena, name),
                                ks_sql_name(arena, table), ks_join(arena, &quoted, ", "));
    bool is_needed = bare.count;
    ks_each(earlier, statements)
        is_needed &= strcmp(*earlier, sql) != 0;
    if (is_needed)
        ks_push(arena, statements, sql);
}

static struct ks_strings create_table(struct ks_arena *arena, const struct ks_sql_dialect *dialect,
                                      const char *schema, const char *name,
                                      const struct ks_table *plan)
{
    const struct ks_indexing *indexing = ks_sql_indexing(plan);
    const short *lists[] = {indexing->cluster, indexing->zonemap};
    struct ks_strings lines = {0}, statements = {0};

    for (const struct ks_column *c = plan->columns; c < plan->columns + plan->column_count; c++)
        ks_push(
            arena, &lines,
            column_line(arena, c->name, c->type, c->flags & (KS_COLUMN_NOT_NULL | KS_COLUMN_KEY)));
    ks_push(arena, &statements, ks_sql_table_head(arena, dialect, schema, name, plan, lines));
    add_index(arena, name, plan, indexing->distribute, &statements);
    for (size_t i = 0; i < KS_COUNT(lists); i++)
        for (const short *column = lists[i]; *column >= 0; column++)
            add_index(arena, name, plan, (short[]){*column, -1}, &statements);
    return statements;
}

const char *ks_sqlite_plain_definition(struct ks_arena *arena, const struct ks_live_column *column)
{
    return ks_format(arena, " %s",
                     column_line(arena, column->name, column->type, column->not_null));
}

static const char *between(struct ks_arena *arena, const char *start, const char *end)
{
    return ks_strndup(arena, start, (size_t)(end - start));
}

/* Any renaming has been done by then. */
static const char *edit_of(struct ks_arena *arena, const struct ks_live_table *live,
                           const struct ks_column *column, bool loosens, bool widens)
{
    const struct ks_live_column *stored = ks_column_counterpart(column, live);
    const char *text =
        stored->definition ? stored->definition : ks_sqlite_plain_definition(arena, stored);
    struct ks_sqlite_definition parts = ks_sqlite_read_definition(text);
    const char *name = strcmp(stored->name, column->name) == 0
                           ? between(arena, text, parts.after_name)
                           : ks_format(arena, "%c%s", *text, ks_sql_name(arena, column->name));
    const char *type = widens ? ks_format(arena, " %s ", column->type)
                              : between(arena, parts.after_name, parts.after_type);
    const char *rest =
        loosens ? between(arena, parts.after_type, parts.not_null) : parts.after_type;
    return ks_format(arena,
                     "UPDATE sqlite_schema SET sql = replace(sql, %s, %s)\n"
                     "    WHERE type = 'table' AND name = %s",
                     string(arena, ks_format(arena, "%s%s", name, parts.after_name)),
                     string(arena, ks_format(arena, "%s%s%s", name, type, rest)),
                     string(arena, live->name));
}

static bool is_among(const struct ks_column *column, const struct ks_column *const *list,
                     size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (list[i] == column)
            return true;
    return false;
}

/* The view makes every connection read the schema again, and this one check it before the commit.
 * A column only ever widens to text, and quote() spells a number with all its digits. */
static void add_edits(struct ks_arena *arena, const char *table,
                      const struct ks_sql_changes *changes, struct ks_strings *statements)
{
    const __auto_type loosened = &changes->loosened;
    const __auto_type widened = &changes->widened;
    ks_push(arena, statements, "PRAGMA writable_schema = ON");
    ks_each(column, loosened)
        ks_push(arena, statements,
                edit_of(arena, changes->live, *column, true,
                        is_among(*column, widened->items, widened->count)));
    ks_each(column, widened)
        if (!is_among(*column, loosened->items, loosened->count))
            ks_push(arena, statements, edit_of(arena, changes->live, *column, false, true));
    ks_push(arena, statements, "PRAGMA writable_schema = RESET");
    ks_push(arena, statements, "CREATE VIEW \"kspec()\" AS SELECT 1");
    ks_push(arena, statements, "DROP VIEW \"kspec()\"");
    ks_each(column, widened) {
        const char *name = ks_sql_name(arena, (*column)->name);
        ks_push(arena, statements,
                ks_format(arena,
                          "UPDATE %s SET %s = quote(%s) WHERE typeof(%s) IN ('integer', 'real')",
                          table, name, name, name));
    }
}

/* The column's affinity makes a number of the text, if it is one. */
static const char *default_of(struct ks_arena *arena, const struct ks_column *column)
{
    if (column->wire == KS_SQLITE_BOOLEAN)
        return strcmp(column->fill, "true") == 0 ? "1" : "0";
    char *text = ks_strdup(arena, column->fill), *separator = strchr(text, 'T');
    if (column->wire == KS_SQLITE_TIMESTAMP && separator) {
        *separator = ' ';
        *strchrnul(text, 'Z') = '\0';
    }
    return string(arena, text);
}

static const char *alter_table(struct ks_arena *arena, const char *table,
                               const struct ks_sql_changes *changes)
{
    struct ks_strings statements = {0};
    if (changes->loosened.count || changes->widened.count)
        add_edits(arena, table, changes, &statements);
    ks_each(added, &changes->added) {
        const struct ks_column *column = *added;
        ks_push(arena, &statements,
                ks_format(arena, "ALTER TABLE %s ADD COLUMN %s%s%s", table,
                          column_line(arena, column->name, column->type, false),
                          column->fill ? " DEFAULT " : "",
                          column->fill ? default_of(arena, column) : ""));
    }
    return ks_join(arena, &statements, ";\n");
}

const struct ks_sql_dialect ks_sqlite_dialect = {
    .store = &ks_sql_standard_store,
    .quote = '"',
    .longest_name = KS_SQLITE_LONGEST_NAME,
    .savepoints = true,
    .stacks_savepoints = true,
    .transactional_ddl = true,
    .drops_not_null = true,
    .enforces_keys = true,
    .on_conflict = true,
    .safe_index_size = SIZE_MAX,
    .split = ks_sql_split,
    .comparison = ks_sqlite_comparison,
    .prepare = ks_sqlite_prepare,
    .explain = ks_sqlite_explain,
    .create_table = create_table,
    .alter_table = alter_table,
    .own = {"TEXT", "INTEGER", "TEXT", "BLOB", LETTER_PIECE},
    .first_rows = "LIMIT %d",
};
