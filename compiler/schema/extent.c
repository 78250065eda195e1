#include "compiler/schema/extent.h"

#include <string.h>

#include "runtime/base/map.h"

enum {
    MAX_FIELDS = 100000,
    MAX_BRANCHES = 2000,
    MAX_PATH_MIB = 32,
    LEAST_STEP = 32, /* of a path, in bytes: a level costs indentation, however short its name */
};

struct extent {
    size_t fields, path_bytes;
    int levels;
};

struct survey {
    enum extent_of of;
    struct ks_arena arena;
    struct ks_map known; /* extents, by members; empty while they are being measured */
    size_t records;
    const char *excess;
};

static struct extent measure(struct survey *s, const struct type *type, int level);

static void require(struct survey *s, size_t amount, int most, const char *before,
                    const char *after)
{
    if (amount > (size_t)most && !s->excess)
        s->excess = ks_format(&s->arena, "%s more than %d %s", before, most, after);
}

static void add_part(struct survey *s, struct extent *whole, const char *name,
                     const struct type *type, int level)
{
    require(s, (size_t)level + 1, TYPE_MAX_LEVELS, "is nested", "levels deep");
    if (s->excess)
        return;
    struct extent part = measure(s, type, level + 1);
    size_t step = strlen(name) > LEAST_STEP ? strlen(name) : LEAST_STEP;

    whole->fields += 1 + part.fields;
    whole->path_bytes += step * (1 + part.fields) + part.path_bytes;
    if (part.levels >= whole->levels)
        whole->levels = part.levels + 1;
    require(s, (size_t)whole->levels, TYPE_MAX_LEVELS, "is nested", "levels deep");
    require(s, whole->fields, MAX_FIELDS, "has", "fields in all");
    require(s, (whole->path_bytes + (1 << 20) - 1) >> 20, MAX_PATH_MIB,
            "has fields whose paths take", "MiB in all");
}

static struct extent measure_members(struct survey *s, const struct type *type, int level)
{
    const struct members *members = type->members;
    struct extent *known = ks_map_get(&s->known, (const void *)&members, sizeof(void *));
    if (known)
        return *known;
    known = ks_new(&s->arena, struct extent);
    ks_map_put(&s->known, &s->arena, (const void *)&members, sizeof(void *), known);

    if (type->kind == TYPE_UNION)
        require(s, members->count, MAX_BRANCHES, "has a union of", "types");
    else
        require(s, ++s->records, TYPE_MAX_RECORDS, "has", "record types");
    struct extent whole = {0};
    ks_each(member, members)
        add_part(s, &whole, member->name, member->type, level);
    return *known = whole;
}

static struct extent measure(struct survey *s, const struct type *type, int level)
{
    struct extent whole = {0};
    if (type->verbatim && level > 0 && s->of == EXTENT_OF_DECODED)
        return whole;
    if (type->stored)
        return measure(s, type->stored, level);
    if (type->members)
        return measure_members(s, type, level);
    if (type->key)
        add_part(s, &whole, "", type->key, level);
    if (type->item)
        add_part(s, &whole, "", type->item, level);
    return whole;
}

bool extent_check(struct compilation *c, const struct type *type, enum extent_of of,
                  struct span where, const char *what)
{
    struct survey s = {.of = of};
    measure(&s, type, 0);
    bool fits = !s.excess;
    if (!fits)
        diag_error(c, where, DIAG_TOO_LARGE, "%s %s", what, s.excess)->help =
            "a type counts in full wherever it is used: use fewer fields or levels";
    ks_arena_free(&s.arena);
    return fits;
}
