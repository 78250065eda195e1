#include "compiler/expr/lookup.h"

#include <string.h>

#include "compiler/expr/alias.h"

struct lookup {
    const char *name;
    struct span span;
    bool found;
    bool undeclared, dropped;  /* found in JSON without a declaration; missed after a rebuilding */
    const struct type *parent; /* the latest that lacked it */
    bool declared;
    const char *meant; /* a declared name that the undeclared one is nearly */
    const char *suspicion, *remedy;
};

static struct lookup *find(struct compilation *c, const char *name, struct span span)
{
    ks_each(entry, &c->lookups) {
        struct lookup *lookup = *entry;
        if (lookup->span.source == span.source && lookup->span.start == span.start &&
            strcmp(lookup->name, name) == 0)
            return lookup;
    }
    return NULL;
}

static struct lookup *note(struct compilation *c, const char *name, struct span span)
{
    struct lookup *lookup = find(c, name, span);
    if (lookup)
        return lookup;
    lookup = ks_new(&c->arena, struct lookup);
    *lookup = (struct lookup){.name = name, .span = span};
    return *ks_push(&c->arena, &c->lookups, lookup);
}

void lookup_found(struct compilation *c, const char *name, struct span span)
{
    note(c, name, span)->found = true;
}

void lookup_suspect(struct compilation *c, const char *name, struct span span,
                    const char *suspicion, const char *remedy)
{
    struct lookup *lookup = find(c, name, span);
    if (lookup) {
        lookup->suspicion = suspicion;
        lookup->remedy = remedy;
    }
}

void lookup_share(struct compilation *c, const char *name, struct span a, struct span b)
{
    struct lookup *first = find(c, name, a), *second = find(c, name, b);
    if (first && second)
        first->found = second->found = first->found || second->found;
}

void lookup_missed(struct compilation *c, const struct type *parent, const char *name,
                   struct span span, bool may_be_undeclared)
{
    struct lookup *lookup = note(c, name, span);
    lookup->dropped |= may_be_undeclared;
    if (!lookup->parent || parent->kind == TYPE_STRUCT)
        lookup->parent = parent;
}

static const struct expr *renamed_field(struct compilation *c, const struct expr *parent,
                                        const char *name)
{
    if (parent->type->kind != TYPE_STRUCT)
        return NULL;
    struct fields members = expr_members(c, parent);
    const struct field *member = alias_find(c, &members, name);
    return member ? expr_lift(c, parent, member->value) : NULL;
}

static struct ks_strings member_names(struct compilation *c, const struct type *type)
{
    struct ks_strings names = {0};
    ks_each(member, type->members)
        ks_push(&c->arena, &names, member->name);
    return names;
}

/* Is the name a dotted path whose first step is a struct here? */
static bool looks_nested(struct compilation *c, const struct type *parent, const char *name)
{
    const char *step = ks_strndup(&c->arena, name, strcspn(name, "."));
    int index = type_member_index(parent, step);
    return index >= 0 && parent->members->items[index].type->kind == TYPE_STRUCT;
}

static void note_spelling(struct compilation *c, struct lookup *lookup, const struct type *parent)
{
    if (parent->kind != TYPE_STRUCT)
        return;
    lookup->declared |= type_member_index(parent, lookup->name) >= 0;
    if (parent->open && !lookup->declared && !lookup->meant) {
        struct ks_strings names = member_names(c, parent);
        lookup->meant = diag_near_miss(lookup->name, &names);
    }
}

const struct expr *lookup_field(struct compilation *c, const struct expr *parent, const char *name,
                                struct span span)
{
    /* A tombstone, or a step that is itself missing, says nothing about this name. */
    if (parent->type->kind == TYPE_NULL)
        return NULL;

    const struct expr *field = expr_field(c, parent, name);
    if (!field)
        field = renamed_field(c, parent, name);
    struct lookup *lookup = note(c, name, span);
    note_spelling(c, lookup, parent->type);
    lookup->undeclared |= field && parent->type->open && type_member_index(parent->type, name) < 0;
    lookup->dropped |= !field && expr_unguarded(parent)->rests.count;
    /* JSON would take "a.b" for one undeclared member, and give NULL. */
    bool is_path = parent->type->kind == TYPE_STRUCT && parent->type->open && strchr(name, '.') &&
                   type_member_index(parent->type, name) < 0 && looks_nested(c, parent->type, name);
    if (field && !is_path)
        lookup->found = true;
    else if (!lookup->parent || parent->type->kind == TYPE_STRUCT)
        lookup->parent = parent->type;
    return field;
}

static const char declare[] =
    "a JSON member has to be declared, in `fields` or the schema, to be read here";

static void report(struct compilation *c, const struct lookup *lookup)
{
    if (lookup->parent->kind != TYPE_STRUCT) {
        diag_help(c,
                  diag_error(c, lookup->span, DIAG_NOT_A_STRUCT, "%s has no field \"%s\"",
                             type_print(c, lookup->parent), lookup->name),
                  "only a struct has fields; check the format, and the transforms before this%s",
                  lookup->parent->kind == TYPE_STRING
                      ? "\nor, if the string holds JSON, first `cast` it to json"
                      : "");
        return;
    }

    struct diagnostic *error =
        diag_error(c, lookup->span, DIAG_UNKNOWN_FIELD, "unknown field \"%s\"", lookup->name);
    if (looks_nested(c, lookup->parent, lookup->name)) {
        diag_help(c, error, "this option names a top-level field: put `- flatten` before it");
        return;
    }
    struct ks_strings names = member_names(c, lookup->parent);
    diag_suggest(c, error, lookup->name, &names);
    if (lookup->dropped)
        diag_help(c, error, "%s%s%s", error->help ? error->help : "", error->help ? "\n" : "",
                  declare);
}

void lookup_report(struct compilation *c)
{
    ks_each(lookup, &c->lookups)
        if (!(*lookup)->found)
            report(c, *lookup);
        else if ((*lookup)->suspicion && (*lookup)->undeclared && !(*lookup)->declared)
            diag_help(c,
                      diag_error(c, (*lookup)->span, DIAG_NEAR_MISS,
                                 "\"%s\" is not declared, and %s", (*lookup)->name,
                                 (*lookup)->suspicion),
                      "%s; or, if the record has such a member, declare it", (*lookup)->remedy);
        else if ((*lookup)->meant && !(*lookup)->declared)
            diag_help(c,
                      diag_error(c, (*lookup)->span, DIAG_NEAR_MISS,
                                 "\"%s\" is not declared, and \"%s\" is", (*lookup)->name,
                                 (*lookup)->meant),
                      "write \"%s\"; or, if records have both, declare this one too",
                      (*lookup)->meant);
        else if ((*lookup)->undeclared && (*lookup)->dropped)
            diag_error(c, (*lookup)->span, DIAG_UNKNOWN_FIELD,
                       "\"%s\" would be NULL in the records that an earlier transform has changed",
                       (*lookup)->name)
                ->help = declare;
}
