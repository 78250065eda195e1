/* To a schema, a renamed column is one that has gone and one that has come. The spec says which it
 * was, for a table that it names by the end of its records' name: orders.note is the field `note`
 * of shop.public.orders.Value. Transforms then know the field by either name, and rows are written
 * under the newest. */
#include "compiler/plan/renaming.h"

#include "compiler/plan/evolution.h"
#include "compiler/transforms/debezium.h"

static const struct debezium *options_of(const struct lowering *l)
{
    return l->transforms.items->options;
}

/* An envelope's row, a flattened row or a key. */
static const struct type *row_of(const struct version *version, const char *image)
{
    const struct type *type = version->type;
    int index = type->kind == TYPE_STRUCT ? type_member_index(type, image) : -1;
    if (index >= 0 && debezium_is_envelope(type))
        type = type->members->items[index].type;
    return type->kind == TYPE_STRUCT ? type : NULL;
}

static bool has_field(const struct version *version, const char *name)
{
    const struct type *row = row_of(version, "after");
    return row && type_member_index(row, name) >= 0;
}

/* Such as shop.public.orders; NULL for a record without a name. */
static const char *table_of(struct compilation *c, const struct version *version)
{
    const char *name = version->type->name, *dot = name ? strrchr(name, '.') : NULL;
    return dot ? ks_strndup(&c->arena, name, (size_t)(dot - name)) : NULL;
}

/* The column that the entry names, if it is for the version's table; otherwise NULL. */
static const char *column_of(struct compilation *c, const struct version *version,
                             struct text entry)
{
    const char *dot = strrchr(entry.value, '.');
    const char *table =
        dot ? ks_strndup(&c->arena, entry.value, (size_t)(dot - entry.value)) : NULL;
    return table && type_is_called(table_of(c, version), table) ? dot + 1 : NULL;
}

static const char *successor(const struct version *version, const char *name)
{
    ks_each(pair, &version->renamed)
        if (strcmp(pair->name.value, name) == 0)
            return pair->value.value;
    return NULL;
}

/* After all renames, of which a circle is gone round only once. */
static const char *final_name(const struct version *version, const char *name)
{
    const char *next;
    for (size_t i = 0; i < version->renamed.count && (next = successor(version, name)); i++)
        name = next;
    return name;
}

/* A version that has both names has a new column under the old one. */
static const char *newest_name(const struct version *version, const char *field)
{
    const char *name = final_name(version, field);
    return has_field(version, name) ? field : name;
}

const char *renaming_current(const struct version *version, const char *name)
{
    if (!version)
        return name;
    name = newest_name(version, name);
    ks_each(dropped, &version->dropped)
        if (strcmp(dropped->value, name) == 0)
            return NULL;
    return name;
}

static void add_aliases(struct compilation *c, const struct version *version,
                        const struct type *row)
{
    for (size_t i = 0; row && i < row->members->count; i++) {
        struct member *member = &row->members->items[i];
        const char *newest = newest_name(version, member->name);
        if (strcmp(newest, member->name) != 0)
            ks_push(&c->arena, &member->aliases, newest);
        ks_each(pair, &version->renamed) {
            const char *former = pair->name.value;
            if (!has_field(version, former) && strcmp(final_name(version, former), newest) == 0)
                ks_push(&c->arena, &member->aliases, former);
        }
    }
}

static const struct version *newest_of(const struct versions *versions,
                                       const struct version *version)
{
    for (const struct version *next; (next = evolution_neighbour(versions, version, true));)
        version = next;
    return version;
}

static void learn_versions(struct lowering *l, const struct versions *versions)
{
    struct compilation *c = l->c;
    ks_each(version, versions) {
        const char *column;
        ks_each(pair, &options_of(l)->renamed)
            if ((column = column_of(c, version, pair->name)))
                ks_push(&c->arena, &version->renamed, {{column, pair->name.node}, pair->value});
        /* Until the source has dropped it, or once it has added it again, it is a column as any. */
        ks_each(entry, &options_of(l)->dropped)
            if ((column = column_of(c, version, *entry)) &&
                !has_field(newest_of(versions, version), column))
                ks_push(&c->arena, &version->dropped, {column, entry->node});
        if (!version->renamed.count)
            continue;
        add_aliases(c, version, row_of(version, "after"));
        if (row_of(version, "before") != row_of(version, "after"))
            add_aliases(c, version, row_of(version, "before"));
    }
}

void renaming_learn(struct lowering *l, struct stream *stream)
{
    if (!l->plan->has_changes)
        return;
    learn_versions(l, &stream->keys);
    learn_versions(l, &stream->values);
}

static void check_entry(struct lowering *l, struct text entry)
{
    struct ks_strings tables = {0};
    ks_each(stream, &l->plan->streams)
        ks_each(version, &(*stream)->values) {
            if (column_of(l->c, version, entry))
                return;
            if (!tables.count && table_of(l->c, version))
                ks_push(&l->c->arena, &tables, table_of(l->c, version));
        }
    struct diagnostic *warning =
        diag_warning(l->c, entry.node->span, DIAG_OPTION_UNUSED,
                     "\"%s\" is in none of the source's tables", entry.value);
    if (tables.count)
        diag_help(l->c, warning, "write a table and its column, as in %s.id", *tables.items);
    else
        warning->help = "remove it: these records do not name their table";
}

void renaming_check(struct lowering *l)
{
    if (!l->plan->has_changes)
        return;
    ks_each(pair, &options_of(l)->renamed)
        check_entry(l, pair->name);
    ks_each(entry, &options_of(l)->dropped)
        check_entry(l, *entry);
}

const char *renaming_help(struct lowering *l, const struct version *older,
                          const struct version *newer, const struct column *column)
{
    if (!l->plan->has_changes)
        return NULL;
    struct ks_arena *arena = &l->c->arena;
    const struct type *before = row_of(older, "after"), *after = row_of(newer, "after");
    const char *table = table_of(l->c, newer);
    int index = before ? type_member_index(before, column->field) : -1;
    if (!table || !after || index < 0)
        return NULL;

    const char *heir =
        (size_t)index < after->members->count ? after->members->items[index].name : NULL;
    const char *entry = ks_format(arena, "%s.%s", table, column->field);
    const char *drop =
        ks_format(arena, "if the source dropped it, add `dropped: [%s]` to `debezium`", entry);
    int own = heir ? type_member_index(before, heir) : -1;
    if (!heir || (own >= 0 && !before->members->items[own].is_default))
        return drop;
    return ks_format(arena,
                     "if the source renamed it, add `renamed: {%s: %s}` to `debezium`\nor %s",
                     entry, heir, drop);
}

static void bind_renamed(struct compilation *c, const struct plan *plan, struct table *table,
                         const struct version *version, const struct pair *pair)
{
    const char *former = column_name(c, plan, pair->name.value);
    struct column *column = ks_map_find(
        &table->column_names, column_name(c, plan, final_name(version, pair->name.value)));
    if (!column || ks_map_find(&table->column_names, former))
        return;
    const struct ks_live_column *live = table->live ? ks_live_column(table->live, former) : NULL;
    if (!table->live || (live && !column->live))
        column->former_name = former;
    if (live && !column->live && plan->spec->sink.evolve.value)
        column->live = live;
    else if (live && column->live && column->live != live)
        diag_help(
            c,
            diag_warning(c, pair->name.node->span, DIAG_COLUMN_DROPPED,
                         "table \"%s\" has both \"%s\" and \"%s\", and only the latter is filled",
                         table->live->name, former, column->name),
            "copy the older rows' values over, and drop column \"%s\"", former);
}

/* As a column that nothing fills, so that `evolve` drops its NOT NULL. */
static void bind_dropped(struct compilation *c, const struct plan *plan, struct table *table,
                         const char *field)
{
    const char *name = column_name(c, plan, field);
    const struct ks_live_column *live = table->live ? ks_live_column(table->live, name) : NULL;
    if (!live || !ks_column_required(live) || ks_map_find(&table->column_names, name))
        return;
    struct column *column = ks_new(&c->arena, struct column);
    *column = (struct column){.name = name,
                              .field = field,
                              .span = spec_span(plan->spec, "sink.table"),
                              .live = live,
                              .index = (short)table->columns.count};
    ks_map_set(&table->column_names, &c->arena, name, column);
    ks_push(&c->arena, &table->columns, column);
}

void renaming_bind(struct compilation *c, const struct plan *plan, struct table *table)
{
    const struct version *done = NULL;
    ks_each(write, &table->writes) {
        const struct version *version = (*write)->version;
        if (!version || version == done)
            continue;
        ks_each(pair, &version->renamed)
            bind_renamed(c, plan, table, version, pair);
        ks_each(field, &version->dropped)
            bind_dropped(c, plan, table, field->value);
        done = version;
    }
}
