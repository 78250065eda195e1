/* What a table may be: its keys, its names and its indexes. */
#include "compiler/targets/mysql/mysql.h"

#include <strings.h>

#include "compiler/plan/indexing.h"
#include "compiler/plan/lowering.h"
#include "compiler/zone/tzif.h"

enum {
    KEY_BYTES = 3072,
    OTHER_KEY_BYTES = 32,  /* enough for any number or time */
    PARTITION_MARGIN = 64, /* a partition's key counts lengths and NULLs too */
    CHARACTER_BYTES = 4,
    MOST_KEY_COLUMNS = 16,
    MOST_INDEXES = 32, /* of each list, and a table has 64 */
};

static bool distributes(struct compilation *c, const struct plan *plan, const struct column *column)
{
    ks_each(name, &plan->spec->sink.indexing.distribute)
        if (strcmp(column_name(c, plan, name->value), column->name) == 0)
            return true;
    return false;
}

/* Keys of text or bytes share what the others leave of an index entry. */
static void narrow_keys(struct compilation *c, const struct plan *plan, struct table *table)
{
    KS_LIST(struct column *) wide = {0};
    int64_t left = KEY_BYTES - (plan->spec->sink.indexing.distribute.count ? PARTITION_MARGIN : 0);
    ks_each(entry, &table->columns) {
        struct column *column = *entry;
        struct ks_mysql_type type = mysql_column_type(c, column);
        if (!column->sql_type || !(column->flags & KS_COLUMN_KEY || distributes(c, plan, column)))
            continue;
        if (column->defaulted && ks_mysql_is_large(&type))
            ks_push(&c->arena, &wide, column);
        else
            left -= type.wire >= KS_MYSQL_TEXT && type.size > 0 ? CHARACTER_BYTES * type.size
                                                                : OTHER_KEY_BYTES;
    }
    ks_each(column, &wide) {
        int64_t share = left / (int64_t)wide.count;
        share = share < CHARACTER_BYTES ? CHARACTER_BYTES : share;
        (*column)->sql_type = (*column)->wire == KS_MYSQL_BYTES
                                  ? ks_format(&c->arena, "varbinary(%ld)", share)
                                  : ks_format(&c->arena, "varchar(%ld)", share / CHARACTER_BYTES);
        mysql_bind(c, *column);
    }
}

/* When the clocks go back, two instants have one DATETIME. */
static void keep_instants_apart(struct compilation *c, struct table *table)
{
    if (c->time_zone && !c->time_zone->is_fixed)
        ks_each(column, &table->columns)
            if ((*column)->sql_type && (*column)->defaulted && (*column)->type->says_instant &&
                table_compares(table, *column))
                (*column)->sql_type = "timestamp(6)";
}

/* A key's text is as long as an index lets it be, or as long as its owner wants. */
static void accept_key_length(const struct plan *plan, struct column *column,
                              const struct ks_mysql_type *type)
{
    bool may_grow = plan->spec->sink.evolve.value == EVOLVE_WIDEN && type->size < MYSQL_LONGEST_KEY;
    column->is_chosen |=
        column->live && column->live->primary && type->wire == KS_MYSQL_TEXT && !may_grow;
}

/* Leaves only a default of which the server makes what kspec makes of the value. */
static void check_fill(struct compilation *c, struct column *column,
                       const struct ks_mysql_type *type)
{
    bool is_shifted =
        c->time_zone && ks_mysql_type_is(type, "datetime") && column->type->zoning != ZONING_LOCAL;
    bool is_float = type->wire == KS_MYSQL_FLOAT || type->wire == KS_MYSQL_DOUBLE;
    if (column->fill &&
        (is_shifted || type->wire == KS_MYSQL_BYTES || (is_float && strpbrk(column->fill, "NI")))) {
        column->fill = NULL;
        column->flags |= KS_COLUMN_NO_HISTORY;
    }
}

static void check_name(struct compilation *c, const struct table *table,
                       const struct column *column)
{
    const char *name = column->name, *why = NULL;
    if (*name && name[strlen(name) - 1] == ' ')
        why = "ends with a space";
    if (strpbrk(name, "\xf0\xf1\xf2\xf3\xf4"))
        why = "has a character past U+FFFF";
    for (short i = 0; i < column->index; i++)
        if (strcasecmp(table->columns.items[i]->name, name) == 0)
            why = "differs from another in letter case alone";
    if (why)
        diag_help(c,
                  diag_error(c, column->span, DIAG_BAD_NAME,
                             "MySQL takes no column \"%s\", whose name %s", name, why),
                  "rename the field with `replace_field`");
}

static void check_keys(struct compilation *c, const struct table *table)
{
    int keys = 0;
    ks_each(entry, &table->columns) {
        const struct column *column = *entry;
        struct ks_mysql_type type = mysql_column_type(c, column);
        bool is_new_key = column->flags & KS_COLUMN_KEY && !table->live;
        if (is_new_key && ks_mysql_is_large(&type))
            diag_help(c,
                      diag_error(c, column->span, DIAG_TABLE_LIMIT,
                                 "rows cannot be compared by column \"%s\", which is %s",
                                 column->name, column->sql_type),
                      "give it a type with a length under sink.columns");
        if (is_new_key && ++keys == MOST_KEY_COLUMNS + 1)
            diag_help(c,
                      diag_error(c, column->span, DIAG_TABLE_LIMIT,
                                 "a primary key takes at most %d columns", MOST_KEY_COLUMNS),
                      "name fewer `keys`");
    }
}

void mysql_fit_table(struct compilation *c, const struct plan *plan, struct table *table)
{
    if (!table->live)
        narrow_keys(c, plan, table);
    keep_instants_apart(c, table);
    check_keys(c, table);
    ks_each(column, &table->columns) {
        struct ks_mysql_type type = mysql_column_type(c, *column);
        check_name(c, table, *column);
        accept_key_length(plan, *column, &type);
        check_fill(c, *column, &type);
    }
}

void mysql_check_indexing(struct compilation *c, const struct indexing *indexing)
{
    static const char help[] = "give it a type with a length under sink.columns";
    indexing_limit(c, &indexing->distribute, MOST_KEY_COLUMNS, "PARTITION BY KEY");
    ks_each(indexed, &indexing->distribute) {
        struct ks_mysql_type type = mysql_column_type(c, indexed->column);
        if (ks_mysql_is_large(&type))
            indexing_refuse(c, indexed, "PARTITION BY KEY", help);
    }
    const struct indexed_columns *lists[] = {&indexing->cluster, &indexing->zonemap};
    for (size_t i = 0; i < KS_COUNT(lists); i++) {
        indexing_limit(c, lists[i], MOST_INDEXES, "a list of indexes");
        ks_each(indexed, lists[i])
            if (mysql_column_type(c, indexed->column).wire == KS_MYSQL_JSON)
                indexing_refuse(c, indexed, "an index", help);
    }
}
