/* ALTER TABLE ... ADD COLUMN ... DEFAULT gives every row a value, and sends no event for any. All
 * that shows it is the default in the next event's schema. That is the rows' value only in the
 * version that brings the column, since the default may change later, and only if it is a
 * constant: Debezium puts a zero in place of one that the database computes. */
#include "compiler/plan/defaults.h"

#include <string.h>

#include "compiler/expr/reads.h"
#include "compiler/formats/sample.h"
#include "compiler/plan/evolution.h"
#include "compiler/plan/lowering.h"
#include "runtime/base/buffer.h"
#include "runtime/codecs/calendar.h"
#include "runtime/codecs/decimal.h"

/* Flattened rows name no type of Debezium's, but it calls every row's record "Value". */
static bool is_from_debezium(const struct ks_schema *schema)
{
    return strstr(schema->text, "io.debezium.") ||
           (strstr(schema->text, "connect.name") && strstr(schema->text, ".Value\""));
}

static bool is_from(const struct version *version, const char *connector)
{
    int index = version->type->members ? type_member_index(version->type, "source") : -1;
    const char *name = index < 0 ? NULL : version->type->members->items[index].type->name;
    return name && strstr(name, connector);
}

static bool is_zero(const char *text)
{
    struct ks_decimal number;
    return !ks_decimal_parse(text, strlen(text), &number) && !number.count;
}

static bool is_among(const char *text, const char *const *words)
{
    while (*words && strcmp(text, *words) != 0)
        words++;
    return *words != NULL;
}

/* As in each connector's DefaultValueConverter. MySQL's has stand-ins only for times. PostgreSQL's
 * has one for each type, and passes a function without brackets on as if it were text. */
static bool is_stand_in(const struct version *version, const struct member *member)
{
    static const char *const texts[] = {"",
                                        "00000000-0000-0000-0000-000000000000",
                                        "CURRENT_USER",
                                        "CURRENT_ROLE",
                                        "SESSION_USER",
                                        "USER",
                                        "CURRENT_SCHEMA",
                                        "CURRENT_CATALOG",
                                        NULL};
    static const char *const zeros[] = {"false", "{}", "P0Y0M0DT0H0M0S", NULL};
    const struct type *type = member->type;
    const char *text = member->fallback;
    if (strncmp(text, "1970-01-01T00:00:00", 19) == 0)
        return true;
    if (type_is_temporal(type))
        return is_zero(text) || strncmp(text, "00:00", 5) == 0 ||
               strncmp(text, "1970-01-01", 10) == 0;
    if (is_from(version, ".mysql.") || is_from(version, ".mariadb."))
        return false;
    if (is_among(text, texts))
        return true;
    return (type->kind != TYPE_STRING || type->name) && (is_zero(text) || is_among(text, zeros));
}

/* Some formats have no place for a default, and Debezium reads none of bytes, arrays
 * and structs. */
static bool may_hide_default(const struct version *version, const struct member *member)
{
    const struct type *stored = member->type->stored ? member->type->stored : member->type;
    return is_among(version->schema->format, (const char *const[]){"protobuf", "json", NULL}) ||
           stored->kind == TYPE_BYTES || stored->kind > TYPE_JSON;
}

/* A column that stands where another has gone may be that one renamed. */
static bool may_be_renamed(const struct type *row, const struct type *before, size_t index)
{
    return index < before->members->count &&
           type_member_index(row, before->members->items[index].name) < 0;
}

/* Where a topic shows only one version, a column that the target lacks is taken to have come with
 * it, unless the registry says that there was none before. */
static bool may_be_first(const struct versions *versions, const struct version *version)
{
    return version->schema->version != 1 && !evolution_neighbour(versions, version, true);
}

static const struct type *struct_named(const struct type *parent, const char *name)
{
    int index = parent && parent->members ? type_member_index(parent, name) : -1;
    const struct type *type = index < 0 ? NULL : parent->members->items[index].type;
    return type && type->kind == TYPE_STRUCT ? type : NULL;
}

static void judge_row(const struct versions *versions, const struct version *version,
                      const struct type *row, const struct type *before)
{
    for (size_t i = 0; row && i < row->members->count; i++) {
        struct member *member = &row->members->items[i];
        member->is_added = before && type_member_index(before, member->name) < 0;
        member->is_heir = member->is_added && may_be_renamed(row, before, i);
        member->has_default |= may_hide_default(version, member);
        /* SQL Server leaves a column that allows NULL empty, unless it is added WITH VALUES. */
        member->is_dubious = !member->fallback || is_stand_in(version, member) ||
                             (member->type->nullable && is_from(version, ".sqlserver.")) ||
                             member->is_heir ||
                             !(member->is_added || (!before && may_be_first(versions, version)));
    }
}

void defaults_judge(const struct versions *versions, bool has_changes)
{
    ks_each(version, versions) {
        if (version->type->kind != TYPE_STRUCT ||
            !(has_changes || is_from_debezium(version->schema)))
            continue;
        const struct version *older = evolution_neighbour(versions, version, false);
        const struct type *before = older && older->type->kind == TYPE_STRUCT ? older->type : NULL;
        version->is_from_debezium = true;
        judge_row(versions, version, version->type, before);
        judge_row(versions, version, struct_named(version->type, "before"),
                  struct_named(before, "before"));
        judge_row(versions, version, struct_named(version->type, "after"),
                  struct_named(before, "after"));
    }
}

/* Of the row, and not of the envelope; NULL for anything else. */
static const struct member *column_read_by(const struct expr *leaf)
{
    const struct slot *slot = leaf->slot, *row = slot ? slot->parent : NULL;
    if (!row || !slot->name || slot->index < 0 || strncmp(slot->name, "__", 2) == 0)
        return NULL;
    bool is_row = row->parent ? row->name && strcmp(row->name, "after") == 0
                              : !struct_named(row->type, "after");
    return is_row ? &row->type->members->items[slot->index] : NULL;
}

/* NULL if the default is no value of the member's type. */
static const struct expr *constant_of(struct compilation *c, const struct member *member)
{
    struct type *type = type_copy(c, member->type);
    type->stored = NULL;
    type->nullable = false;
    bool is_text = (member->type->stored ? member->type->stored : type)->kind == TYPE_STRING;
    struct ks_value value = {0};
    if (!type_is_scalar(type) ||
        sample_scalar(c, type, sample_text(c, member->fallback, is_text), &value))
        return NULL;
    return expr_literal(c, type, value);
}

static const char *fill_of(struct compilation *c, const struct member *member,
                           const struct expr *constant)
{
    const struct type *type = constant->type;
    char text[KS_TIME_TEXT];
    size_t size;
    if (type->kind == TYPE_DATE)
        size = ks_print_date(text, constant->literal.i);
    else if (type->kind == TYPE_TIME)
        size = ks_print_time(text, constant->literal.i, type->unit);
    else if (type->kind == TYPE_TIMESTAMP)
        size = ks_print_timestamp(text, constant->literal.i, type->unit);
    else
        return member->fallback;
    return ks_format(&c->arena, "%.*s%s", (int)size, text, type->says_instant ? "Z" : "");
}

/* Would the server make of the text what kspec makes of the value? */
static bool reads_alike(struct compilation *c, const struct plan *plan, const struct column *column,
                        const struct expr *constant)
{
    const struct type *type = constant->type;
    if (type->name && strstr(type->name, "Duration") && type->kind != TYPE_STRING)
        return false;
    if (type->kind == TYPE_TIME &&
        (constant->literal.i < 0 || constant->literal.i > KS_DAY_SECONDS * type->unit))
        return false;
    bool is_chosen = false;
    ks_each(pair, &plan->spec->sink.columns)
        is_chosen |= strcmp(column_name(c, plan, pair->name.value), column->name) == 0;
    return !is_chosen || !(type_is_temporal(type) || type_is_float(type));
}

static bool has_cell(const struct write *write, const struct column *column)
{
    ks_each(cell, &write->cells)
        if (cell->column == column)
            return true;
    return false;
}

static bool writes_rows(const struct write *write)
{
    return write->version && write->version->is_from_debezium && !write->is_mark &&
           write->op != KS_DELETE && write->op != KS_TRUNCATE;
}

/* Avro's older versions have the field by now, but those of other formats do not. */
static void fill_older(struct compilation *c, const struct plan *plan, const struct write *write,
                       struct cell cell)
{
    ks_each(older, &write->table->writes)
        if (writes_rows(*older) && evolution_are_kin(plan, write, *older) &&
            evolution_is_older((*older)->version, write->version) && !has_cell(*older, cell.column))
            ks_push(&c->arena, &(*older)->cells, cell);
}

/* If the cell's default tells what the older rows hold. */
static void use_default(struct compilation *c, const struct plan *plan, const struct write *write,
                        struct cell cell)
{
    const struct expr *value = expr_unguarded(cell.value);
    const struct expr *leaf = value->slot || !value->args.count ? value : value->args.items[0];
    const struct member *member = column_read_by(leaf);
    if (!member || member->is_dubious || member->is_default ||
        value != expr_unguarded(expr_input(c, leaf->slot)))
        return;
    const struct expr *constant = constant_of(c, member);
    if (!constant)
        return;
    fill_older(c, plan, write, (struct cell){cell.column, .value = constant});
    if (plan->target->fills_new_columns && reads_alike(c, plan, cell.column, constant))
        cell.column->fill = fill_of(c, member, constant);
}

/* A column that allows NULL and has no default was NULL in the source's older rows too. */
static int history_flags(struct compilation *c, const struct cell *cell)
{
    struct exprs leaves = expr_reads(c, cell->value);
    int flags = 0;
    ks_each(leaf, &leaves) {
        const struct member *member = column_read_by(*leaf);
        if (member && (member->has_default || !member->type->nullable || member->is_heir))
            flags |= KS_COLUMN_NO_HISTORY;
        if (member && member->is_added && !member->is_heir && !member->is_default)
            flags |= KS_COLUMN_ADDED;
    }
    return flags;
}

void defaults_bind(struct compilation *c, const struct plan *plan, struct table *table)
{
    ks_each(write, &table->writes)
        for (size_t i = 0; writes_rows(*write) && i < (*write)->cells.count; i++) {
            struct cell cell = (*write)->cells.items[i];
            table->is_replica = true;
            cell.column->flags |= history_flags(c, &cell);
            use_default(c, plan, *write, cell);
        }
    ks_each(column, &table->columns)
        if ((*column)->fill)
            (*column)->flags &= ~KS_COLUMN_NO_HISTORY;
}
