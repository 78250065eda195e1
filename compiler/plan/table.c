/* The plan's tables and columns, and their names. */
#include "compiler/plan/lowering.h"

#include <string.h>

#include "compiler/plan/names.h"
#include "runtime/base/buffer.h"
#include "runtime/base/settings.h"
#include "runtime/base/variable.h"
#include "runtime/catalogue/identifier.h"

static char *respelled(struct compilation *c, const struct plan *plan, const char *name)
{
    struct ks_error unused;
    struct ks_settings settings = {plan->spec->settings, &c->arena, KS_OK, &unused};
    return ks_respell(&c->arena, ks_setting_text(&settings, "sink.identifiers"), name);
}

const char *column_name(struct compilation *c, const struct plan *plan, const char *field)
{
    char *name = respelled(c, plan, field);
    size_t size = strnlen(name, plan->target->max_identifier);
    while ((name[size] & 0xc0) == 0x80)
        size--;
    name[size] = '\0';
    return name;
}

static void check_column_name(struct lowering *l, const struct column *column)
{
    const struct target *target = l->plan->target;
    bool reserved = !*column->name;
    for (const char *const *name = target->reserved_columns; name && *name; name++)
        reserved |= strcmp(*name, column->name) == 0;

    if (reserved)
        diag_help(l->c,
                  diag_error(l->c, column->span, DIAG_BAD_NAME,
                             "a %s column cannot be named \"%s\"", target->name, column->name),
                  "rename the field with `replace_field`");
    else if (strcmp(column->name, respelled(l->c, l->plan, column->field)) != 0)
        diag_help(l->c,
                  diag_warning(l->c, column->span, DIAG_NAME_CUT,
                               "field \"%s\" fills column \"%s\": %s keeps %zu bytes of a name",
                               column->field, column->name, target->name, target->max_identifier),
                  "give it a shorter name with `replace_field`");
}

void report_column_clash(struct lowering *l, const char *first, const char *second)
{
    struct compilation *c = l->c;
    const struct plan *plan = l->plan;
    diag_help(c,
              diag_error(c, spec_span(plan->spec, "sink.identifiers"), DIAG_COLUMN_CLASH,
                         "fields \"%s\" and \"%s\" would both fill column \"%s\"", first, second,
                         column_name(c, plan, first)),
              "rename or exclude one with `replace_field`; %s keeps %zu bytes of a name",
              plan->target->name, plan->target->max_identifier);
}

/* Fields of different versions or routes, which no one row shows to clash. */
static void check_cut_alike(struct lowering *l, const struct column *column, const char *field)
{
    if (strcmp(respelled(l->c, l->plan, field), respelled(l->c, l->plan, column->field)) != 0)
        report_column_clash(l, column->field, field);
}

struct column *table_column(struct lowering *l, struct table *table, const char *field)
{
    const char *name = column_name(l->c, l->plan, field);
    struct column *column = ks_map_find(&table->column_names, name);
    if (column) {
        check_cut_alike(l, column, field);
        return column;
    }

    column = ks_new(&l->c->arena, struct column);
    *column = (struct column){.name = name,
                              .field = field,
                              .index = (short)table->columns.count,
                              .span = spec_route_span(l->plan->spec, l->route->spec, "table")};
    check_column_name(l, column);
    ks_map_set(&table->column_names, &l->c->arena, name, column);
    return *ks_push(&l->c->arena, &table->columns, column);
}

static bool names_topic(const char *name)
{
    return name && strstr(name, "${topic}");
}

/* Fills in a ${topic} that is a constant, so that topics which share a table are seen to. */
static const char *with_topic(struct compilation *c, const char *name, const struct expr *topic)
{
    if (!names_topic(name) || topic->kind != EXPR_LITERAL ||
        memchr(topic->literal.p, '$', topic->literal.size))
        return name;

    struct ks_buffer out = {0};
    struct ks_pieces pieces = ks_variable_split(&c->arena, name);
    ks_each(piece, &pieces) {
        if (piece->kind == KS_PIECE_TOPIC)
            ks_put(&out, topic->literal.p, topic->literal.size);
        else
            ks_put(&out, name + piece->start, piece->end - piece->start);
    }
    return ks_buffer_finish(&out, &c->arena);
}

const char *table_name_for(struct compilation *c, const struct plan *plan, const char *written,
                           const struct expr *topic)
{
    const char *name = with_topic(c, written, topic);
    return name && !strchr(name, '$') ? respelled(c, plan, name) : name;
}

bool table_is_named(const struct table *table, const char *name, const char *schema)
{
    bool same_schema =
        schema && table->schema ? strcmp(schema, table->schema) == 0 : schema == table->schema;
    return same_schema && strcmp(name, table->name) == 0;
}

bool table_compares(const struct table *table, const struct column *column)
{
    ks_each(entry, &table->writes) {
        const struct write *write = *entry;
        for (size_t i = 0; i < write->cells.count; i++)
            if (write->cells.items[i].column == column && !write->one_of_equals &&
                (i < write->key_count || (int)i == write->newer_by))
                return true;
    }
    return false;
}

static void check_table_name(struct lowering *l, const char *name, const char *option)
{
    const struct target *target = l->plan->target;
    if (!name || !target->has_tables || ks_has_variables(name) ||
        (*name && strlen(name) <= target->max_identifier))
        return;
    diag_help(l->c,
              diag_error(l->c, spec_route_span(l->plan->spec, l->route->spec, option),
                         DIAG_BAD_NAME, "\"%s\" is not a name of 1 to %zu bytes, as %s needs", name,
                         target->max_identifier, target->name),
              "set `%s`, or shorten the topic with `regex_router`", option);
}

static struct table *find_or_add(struct lowering *l, const char *name, const char *schema)
{
    bool is_per_topic = names_topic(name) || names_topic(schema);
    ks_each(table, &l->plan->tables)
        if (table_is_named(*table, name, schema) &&
            (!is_per_topic || (*table)->stream == l->stream))
            return *table;

    const char *at_version = l->c->at_version;
    l->c->at_version = NULL;
    check_table_name(l, name, "table");
    check_table_name(l, schema, "schema");
    l->c->at_version = at_version;

    struct table *table = ks_new(&l->c->arena, struct table);
    *table =
        (struct table){.name = name, .schema = schema, .stream = l->stream, .fixed_topic = true};
    return *ks_push(&l->c->arena, &l->plan->tables, table);
}

/* Where a variable could hold the dot, the program looks when it starts. */
static void check_meaning(struct lowering *l, struct table *table, const char *name, bool is_quoted,
                          const struct expr *topic)
{
    const char *schema = l->route->spec->schema.value, *at_version = l->c->at_version;
    if (!l->plan->target->has_tables)
        return;

    l->c->at_version = NULL;
    if (!is_quoted)
        names_check_written(l, name);
    if (!is_quoted && strpbrk(with_topic(l->c, name, expr_string(l->c, "")), ".$"))
        table->unquoted = name;
    if (names_topic(name) || names_topic(schema))
        names_check_spelling(l, table, with_topic(l->c, schema, topic),
                             with_topic(l->c, name, topic));
    l->c->at_version = at_version;
}

struct table *table_for(struct lowering *l, const struct expr *topic)
{
    const struct spec_route *route = l->route->spec;
    bool is_quoted;
    const char *name = names_unquoted(l, &is_quoted), *schema = route->schema.value;
    struct table *table = find_or_add(l, table_name_for(l->c, l->plan, name, topic),
                                      table_name_for(l->c, l->plan, schema, topic));
    check_meaning(l, table, name, is_quoted, topic);
    if (names_topic(table->name) || names_topic(table->schema))
        table->fixed_topic &= topic->kind == EXPR_METADATA;

    ks_each(known, &l->stream->tables)
        if (*known == table)
            return table;
    return *ks_push(&l->c->arena, &l->stream->tables, table);
}
