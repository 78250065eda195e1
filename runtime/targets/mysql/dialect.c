/* The dialect's facts, and its DDL. */
#include "runtime/targets/mysql/dml.h"

#include "runtime/codecs/binary.h"

/* Text in which no two different strings are equal. Each server reads only its own comment. */
#define EXACT_TEXT \
    "CHARACTER SET utf8mb4 /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */"

enum {
    INDEXED_PREFIX = 191,  /* of TEXT and BLOB */
    LETTER_PIECE = 1 << 17 /* three of them, escaped, fit into a packet of 1 MiB */
};

static struct ks_mysql_type type_of(struct ks_arena *arena, const struct ks_column *column)
{
    struct ks_mysql_type type;
    ks_mysql_type_parse(arena, column->type, &type);
    return type;
}

static void add_indexes(struct ks_arena *arena, const struct ks_table *plan, const short *columns,
                        struct ks_strings *lines)
{
    for (; *columns >= 0; columns++) {
        const struct ks_column *column = &plan->columns[*columns];
        struct ks_mysql_type type = type_of(arena, column);
        bool is_long =
            ks_mysql_is_large(&type) || (type.wire >= KS_MYSQL_TEXT && type.size > INDEXED_PREFIX);
        int prefix = ks_mysql_type_is(&type, "tinytext") ? 0xff / 4 : INDEXED_PREFIX;
        ks_push(arena, lines,
                ks_format(arena, "INDEX (%s%s)", ks_mysql_name(arena, column->name),
                          is_long ? ks_format(arena, "(%d)", prefix) : ""));
    }
}

static struct ks_strings create_table(struct ks_arena *arena, const struct ks_sql_dialect *dialect,
                                      const char *schema, const char *name,
                                      const struct ks_table *plan)
{
    const struct ks_indexing *indexing = ks_sql_indexing(plan);
    struct ks_strings distribute = ks_sql_column_names(arena, dialect, plan, indexing->distribute);
    struct ks_strings lines = {0}, clauses = {0}, statements = {0};

    for (const struct ks_column *c = plan->columns; c < plan->columns + plan->column_count; c++)
        ks_push(arena, &lines,
                ks_format(arena, "%s %s%s", ks_mysql_name(arena, c->name), c->type,
                          c->flags & (KS_COLUMN_NOT_NULL | KS_COLUMN_KEY) ? " NOT NULL" : " NULL"));
    add_indexes(arena, plan, indexing->cluster, &lines);
    add_indexes(arena, plan, indexing->zonemap, &lines);
    ks_push(arena, &clauses, ks_sql_table_head(arena, dialect, schema, name, plan, lines));
    ks_push(arena, &clauses, "ENGINE = InnoDB ROW_FORMAT = DYNAMIC\n" EXACT_TEXT);
    if (distribute.count)
        ks_push(arena, &clauses,
                ks_format(arena, "PARTITION BY KEY (%s) PARTITIONS %d",
                          ks_join(arena, &distribute, ", "), indexing->partitions));
    ks_push(arena, &statements, ks_join(arena, &clauses, "\n"));
    return statements;
}

const char *ks_mysql_attributes(const char *definition)
{
    const char *at = definition;
    for (bool is_quoted = false; *at && (is_quoted || *at != ' '); at++)
        is_quoted ^= *at == '\'';
    for (const char *word = " unsigned\0 zerofill\0"; *word; word += strlen(word) + 1)
        at += strncmp(at, word, strlen(word)) == 0 ? strlen(word) : 0;
    return at;
}

static const char *definition_of(struct ks_arena *arena, const struct ks_live_column *column)
{
    return column->definition
               ? column->definition
               : ks_format(arena, "%s%s", column->type, column->not_null ? " NOT NULL" : "");
}

static const char *loosened(struct ks_arena *arena, const char *definition)
{
    const char *clause = strstr(ks_mysql_attributes(definition), " NOT NULL");
    return clause ? ks_format(arena, "%.*s%s", (int)(clause - definition), definition,
                              clause + strlen(" NOT"))
                  : definition;
}

static const char *retyped(struct ks_arena *arena, const char *definition, const char *type)
{
    const char *charset = strstr(type, " character set "); /* the attributes have it, if need be */
    int size = (int)(charset ? (size_t)(charset - type) : strlen(type));
    return ks_format(arena, "%.*s%s", size, type, ks_mysql_attributes(definition));
}

/* MySQL takes only an expression for a TEXT, and misreads the quotes in one when it stores it. */
static const char *default_of(struct ks_arena *arena, const char *fill,
                              const struct ks_mysql_type *type)
{
    if (ks_mysql_is_large(type)) {
        struct ks_buffer hex = {0};
        ks_hex_encode(&hex, fill, strlen(fill));
        return ks_format(arena, "(CONVERT(X'%s' USING utf8mb4))", ks_buffer_finish(&hex, arena));
    }
    if (type->wire == KS_MYSQL_INTEGER && (!strcmp(fill, "true") || !strcmp(fill, "false")))
        return fill;
    size_t size = type->wire == KS_MYSQL_DATETIME ? strcspn(fill, "Z") : strlen(fill);
    return ks_mysql_string(arena, ks_strndup(arena, fill, size));
}

/* A new column of text does not take the table's character set, which may lack characters. */
static const char *addition(struct ks_arena *arena, const struct ks_column *column)
{
    struct ks_mysql_type type = type_of(arena, column);
    bool is_text = type.wire == KS_MYSQL_TEXT && !type.charset && !ks_mysql_type_is(&type, "uuid");
    return ks_format(arena, "ADD COLUMN %s %s%s NULL%s%s", ks_mysql_name(arena, column->name),
                     column->type, is_text ? " " EXACT_TEXT : "", column->fill ? " DEFAULT " : "",
                     column->fill ? default_of(arena, column->fill, &type) : "");
}

/* A column may be in both lists, and a statement may modify it only once. */
static const char *alter_table(struct ks_arena *arena, const char *table,
                               const struct ks_sql_changes *changes)
{
    const struct ks_live_table *live = changes->live;
    struct ks_strings actions = {0};

    ks_each(stored, &live->columns) {
        const char *definition = definition_of(arena, stored), *name = NULL;
        ks_each(column, &changes->loosened)
            if (ks_column_counterpart(*column, live) == stored) {
                definition = loosened(arena, definition);
                name = (*column)->name;
            }
        ks_each(column, &changes->widened)
            if (ks_column_counterpart(*column, live) == stored) {
                definition = retyped(arena, definition, (*column)->type);
                name = (*column)->name;
            }
        if (name)
            ks_push(
                arena, &actions,
                ks_format(arena, "MODIFY COLUMN %s %s", ks_mysql_name(arena, name), definition));
    }
    ks_each(column, &changes->added)
        ks_push(arena, &actions, addition(arena, *column));
    return ks_format(arena, "ALTER TABLE %s\n    %s", table, ks_join(arena, &actions, ",\n    "));
}

static const char *add_label(struct ks_arena *arena, const char *table,
                             const struct ks_column *plan, const struct ks_live_column *live)
{
    struct ks_strings members = {0};
    const char *added = ks_mysql_string(arena, plan->new_label);
    ks_each(label, &live->labels) {
        if (plan->next_label && strcmp(*label, plan->next_label) == 0)
            ks_push(arena, &members, added);
        ks_push(arena, &members, ks_mysql_string(arena, *label));
    }
    if (members.count == live->labels.count)
        ks_push(arena, &members, added);
    return ks_format(arena, "ALTER TABLE %s MODIFY COLUMN %s enum(%s)%s", table,
                     ks_mysql_name(arena, plan->name), ks_join(arena, &members, ","),
                     ks_mysql_attributes(definition_of(arena, live)));
}

const struct ks_sql_dialect ks_mysql_dialect = {
    .store = &ks_sql_standard_store,
    .quote = '`',
    .longest_name = KS_MYSQL_LONGEST_NAME,
    .savepoints = true,
    .drops_not_null = true,
    .enforces_keys = true,
    .on_conflict = true,
    .safe_index_size = SIZE_MAX, /* an index is refused when it is made, or never */
    .split = ks_sql_split,
    .comparison = ks_mysql_comparison,
    .prepare = ks_mysql_prepare,
    .explain = ks_mysql_explain,
    .create_table = create_table,
    .alter_table = alter_table,
    .add_label = add_label,
    .own = {"varchar(255)", "bigint", "text", "mediumblob", LETTER_PIECE},
    .first_rows = "LIMIT %d",
};
