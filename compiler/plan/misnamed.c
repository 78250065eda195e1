#include "compiler/plan/misnamed.h"

#include <string.h>

#include "compiler/formats/format.h"
#include "runtime/base/letters.h"

struct search {
    struct compilation *c;
    const struct texts *names;
    const char *name;
};

/* Is `part` the same path with steps left out, as "ssn" is of "customer.ssn"? */
static bool abridges(const char *part, const char *path)
{
    for (;;) {
        size_t wanted = strcspn(part, "."), size = strcspn(path, ".");
        bool is_same = ks_same_letters(part, wanted, path, size);
        if (!path[size])
            return is_same && !part[wanted];
        if (is_same && part[wanted])
            part += wanted + 1;
        path += size + 1;
    }
}

static bool is_listed(const struct search *s, const char *path)
{
    ks_each(name, s->names)
        if (strcmp(name->value, path) == 0)
            return true;
    return false;
}

static bool is_near(const struct search *s, const char *path)
{
    return diag_near_miss(s->name, &(struct ks_strings){.items = &path, .count = 1});
}

/* The path of a field within `type` that stays in the clear, and that the name may be meant for. */
static const char *find_meant(const struct search *s, const struct type *type, const char *prefix)
{
    if (type->kind == TYPE_ARRAY || type->kind == TYPE_MAP)
        return find_meant(s, type->item, prefix);
    if (type->kind != TYPE_STRUCT)
        return NULL;
    ks_each(member, type->members) {
        const char *path = ks_format(&s->c->arena, "%s%s", prefix, member->name);
        if (is_listed(s, path))
            continue;
        if (is_near(s, path) || abridges(s->name, path) || abridges(path, s->name))
            return path;
        if (type_is_recursive(s->c, member->type))
            continue;
        const char *within = find_meant(s, member->type, ks_format(&s->c->arena, "%s.", path));
        if (within)
            return within;
    }
    return NULL;
}

/* Was the field hidden, by itself or with a struct around it? */
static bool was_hidden(const struct rewrite *rewrite, const char *name)
{
    ks_each(concealed, rewrite->concealed) {
        size_t size = strlen(concealed->name);
        if (strncmp(name, concealed->name, size) == 0 && (!name[size] || name[size] == '.'))
            return true;
    }
    return false;
}

static bool brings_schema(const struct spec_part *part)
{
    const struct format *format = part->format.value ? format_find(part->format.value) : NULL;
    return format && format->home == SCHEMA_EMBEDDED && !part->schema.value;
}

void misnamed_check(struct lowering *l, const struct transform *transform,
                    const struct record *before, const struct rewrite *rewrite)
{
    const struct spec *spec = l->plan->spec;
    bool is_unchecked = brings_schema(&spec->source.value) ||
                        (transform->on_key && brings_schema(&spec->source.key));
    if (!transform->kind->hides || !l->plan->partial || !is_unchecked || before->is_removal)
        return;

    struct compilation *c = l->c;
    const struct type *type = (transform->on_key ? before->key : before->value)->type;
    const struct texts *names = transform->kind->hides(transform->options);
    ks_each(name, names) {
        struct search search = {c, names, name->value};
        const char *meant = was_hidden(rewrite, name->value) ? NULL : find_meant(&search, type, "");
        if (meant)
            diag_help(
                c,
                diag_error(c, name->node->span, DIAG_HIDING_MISSES,
                           "this does not hide \"%s\", which %s", meant,
                           is_near(&search, meant) ? "is spelled differently" : "has another path"),
                "write \"%s\"; if other records have \"%s\", list both", meant, name->value);
    }
}
