/* Builds a struct from a SELECT's columns: flat, or with the nesting that their paths have. */
#include "compiler/sql/projection.h"

#include <string.h>

#include "compiler/expr/abridged.h"
#include "compiler/expr/alias.h"
#include "runtime/base/map.h"

struct columns {
    struct sql_column *items;
    size_t count, capacity;
};

struct star {
    const struct sql *sql;
    const struct expr *parent;
    bool with_structure;
};

/* One struct in the making. A field that this version lacks is left out, so that an upsert leaves
 * its column alone, but keeps its name, so that the others are numbered alike in every version. */
struct level {
    const struct sql_scope *scope;
    struct columns columns;
    struct fields fields;
    struct ks_map names;
    bool failed;
    KS_LIST(struct star) stars; /* those that take from JSON which can have undeclared members */
};

static void add_field(struct level *level, const char *name, const struct expr *value)
{
    struct ks_arena *arena = &level->scope->c->arena;
    const char *unique = name;

    for (int i = 1; ks_map_find(&level->names, unique); i++)
        unique = ks_format(arena, "%s_%d", name, i);
    ks_map_set(&level->names, arena, unique, unique);
    if (value) {
        level->failed |= sql_is_error(value);
        ks_push(arena, &level->fields, {unique, value});
    }
}

static const char *name_of(const struct sql_column *column)
{
    const struct sql *path = column->value;

    for (size_t i = path->steps.count; !column->alias && i--;)
        if (path->steps.items[i].name)
            return path->steps.items[i].name;
    return column->alias ? column->alias : path->variable;
}

static bool is_plain_path(const struct sql *sql)
{
    ks_each(step, &sql->steps)
        if (!step->name)
            return false;
    return sql->kind == SQL_PATH;
}

static bool share_steps(const struct sql *a, const struct sql *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(a->steps.items[i].name, b->steps.items[i].name) != 0)
            return false;
    return a->root == b->root;
}

/* A star leaves out the fields that other columns name, or, where the structure is kept, reach
 * into. A computed column replaces the top-level field that it is named after. */
static bool is_spoken_for(const struct level *level, const struct sql *star, const char *name,
                          bool with_structure)
{
    size_t depth = star->steps.count;

    ks_each(column, &level->columns) {
        const struct sql *other = column->value;
        if (other->kind != SQL_PATH) {
            if (!depth && strcmp(column->alias, name) == 0)
                return true;
        } else if (is_plain_path(other) && other->steps.count > depth &&
                   share_steps(star, other, depth) &&
                   strcmp(other->steps.items[depth].name, name) == 0 &&
                   (with_structure || (other->steps.count == depth + 1 && !other->star))) {
            return true;
        }
    }
    return false;
}

/* A star takes undeclared members as it takes fields: but for those that are spoken for. */
static const struct expr *with_undeclared(const struct level *level, const struct expr *made,
                                          const struct star *star)
{
    struct compilation *c = level->scope->c;
    size_t depth = star->sql->steps.count;

    made = abridged_from(c, made, star->parent, star->sql->span);
    ks_each(column, &level->columns) {
        const struct sql *path = column->value;
        if (!is_plain_path(path) || path->steps.count <= depth)
            continue;
        const char *name = path->steps.items[depth].name;
        if (is_spoken_for(level, star->sql, name, star->with_structure))
            made = abridged_without(c, made, name);
    }
    return made;
}

static const struct expr *finish(const struct level *level, const struct expr *like)
{
    struct compilation *c = level->scope->c;
    if (level->failed)
        return expr_error(c);

    const struct expr *made = expr_struct(c, like, &level->fields);
    ks_each(star, &level->stars)
        made = with_undeclared(level, made, star);
    return made;
}

/* The same under any name that another version has for the member. */
static bool is_taken(const struct level *level, const struct sql *star, const struct type *parent,
                     const struct field *member, bool with_structure)
{
    struct ks_strings aliases = alias_names(level->scope->c, member);

    ks_each(alias, &aliases)
        if (type_member_index(parent, *alias) < 0 &&
            is_spoken_for(level, star, *alias, with_structure))
            return true;
    return is_spoken_for(level, star, member->name, with_structure);
}

static void add_star(struct level *level, const struct sql *star, const struct expr *parent,
                     bool with_structure)
{
    struct compilation *c = level->scope->c;
    const struct type *type = parent->type;

    if (type->kind == TYPE_NULL)
        return;
    if (type->kind != TYPE_STRUCT) {
        const char *help =
            type->kind == TYPE_JSON ? "list its fields under `fields`, or give a `schema`"
            : type->item ? "end the SELECT with WITHSTRUCTURE to keep it, or select it whole"
                         : "select it by its name";
        if (!sql_is_error(parent))
            sql_mistake(c, star->span, help, "* needs a struct's fields, but this is %s",
                        type_print(c, type));
        level->failed = true;
        return;
    }

    if (abridged_may_have_more(parent))
        ks_push(&c->arena, &level->stars, {star, parent, with_structure});

    struct fields members = expr_members(c, parent);
    ks_each(member, &members)
        if (!is_taken(level, star, type, member, with_structure))
            add_field(level, member->name,
                      with_structure || parent == level->scope->bare
                          ? member->value
                          : expr_lift(c, parent, member->value));
}

static void add_flat(struct level *level, const struct sql_column *column)
{
    const struct sql *sql = column->value;
    const struct expr *value =
        sql->kind == SQL_PATH ? sql_lower_path(level->scope, sql) : sql_lower(level->scope, sql);

    if (!sql->star)
        add_field(level, name_of(column), value);
    else if (value)
        add_star(level, sql, value, false);
}

static const struct expr *project(const struct sql_scope *scope, const struct expr *value,
                                  struct columns columns, size_t depth);

/* Does its path give it a place within the structure? Any other column goes at the top. */
static bool is_nested(const struct sql_column *column)
{
    return is_plain_path(column->value) && column->value->root == SQL_BARE;
}

static bool goes_through(const struct sql_column *column, size_t depth)
{
    return is_nested(column) && column->value->steps.count + column->value->star > depth + 1;
}

/* The first column to go through a field stands for all that do. */
static void add_branch(struct level *level, const struct sql_column *column,
                       const struct expr *parent, size_t depth)
{
    struct compilation *c = level->scope->c;
    const struct sql_step *step = &column->value->steps.items[depth];
    struct columns within = {0};

    ks_each(other, &level->columns) {
        if (!goes_through(other, depth) || !share_steps(column->value, other->value, depth + 1))
            continue;
        if (other < column)
            return;
        ks_push(&c->arena, &within, *other);
    }

    const struct expr *value = sql_lower_step(c, parent, step);
    add_field(level, step->name, value ? project(level->scope, value, within, depth + 1) : NULL);
}

/* A path passes through an array, or a map of structs, to each item. */
static bool has_items_to_project(const struct type *type)
{
    return type->kind == TYPE_ARRAY || (type->kind == TYPE_MAP && !type_is_scalar(type->item));
}

static const struct expr *project(const struct sql_scope *scope, const struct expr *value,
                                  struct columns columns, size_t depth)
{
    struct compilation *c = scope->c;
    struct level level = {.scope = scope, .columns = columns};
    bool is_whole = columns.count == 1 && columns.items[0].value->star &&
                    is_nested(columns.items) && !goes_through(columns.items, depth);

    if (is_whole || sql_is_error(value) || value->type->kind == TYPE_NULL)
        return value;
    if (has_items_to_project(value->type))
        return expr_each(c, value, project(scope, expr_item(c, value), columns, depth));

    ks_each(column, &columns) {
        const struct sql *path = column->value;
        if (!is_nested(column))
            add_flat(&level, column);
        else if (goes_through(column, depth))
            add_branch(&level, column, value, depth);
        else if (path->star)
            add_star(&level, path, value, true);
        else
            add_field(&level, name_of(column), sql_lower_step(c, value, &path->steps.items[depth]));
    }
    return finish(&level, value);
}

const struct expr *sql_project(const struct sql_scope *scope, const struct sql_select *select)
{
    struct columns columns = {select->columns.items, select->columns.count, 0};
    const struct sql *first = columns.items[0].value;
    bool is_whole =
        columns.count == 1 && first->star && first->root == SQL_BARE && !first->steps.count;

    if (select->with_structure || is_whole)
        return project(scope, scope->bare, columns, 0);

    struct level level = {.scope = scope, .columns = columns};
    ks_each(column, &columns)
        add_flat(&level, column);
    return finish(&level, scope->bare);
}
