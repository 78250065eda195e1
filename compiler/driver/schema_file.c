/* Reads a local schema's imports, each once; a cycle is cut where it closes. */
#include "compiler/driver/schema_file.h"

#include <string.h>

#include "compiler/driver/files.h"
#include "compiler/formats/format.h"
#include "runtime/base/map.h"
#include "runtime/registry/registry.h"

struct search {
    struct job *job;
    const struct format *format;
    const char *origin; /* the path of the schema file itself */
    const char *holder; /* and of the file that names it */
    struct ks_map seen; /* by name; one that is still being read has no fingerprint */
};

static const struct source *find_file(const struct search *s, const char *name)
{
    ptrdiff_t nearest = basename(s->origin) - s->origin;
    ptrdiff_t farthest = basename(s->holder) - s->holder;
    if (strncmp(s->origin, s->holder, (size_t)farthest) != 0)
        farthest = nearest;

    for (ptrdiff_t size = nearest; size >= farthest; size--) {
        if (size > 0 && s->origin[size - 1] != '/')
            continue;
        const struct source *file = file_read(
            &s->job->c.arena, ks_format(&s->job->c.arena, "%.*s%s", (int)size, s->origin, name));
        if (file)
            return file;
    }
    return NULL;
}

static void resolve(struct search *s, struct ks_schema *schema, const char *text)
{
    struct ks_arena *arena = &s->job->c.arena;
    struct ks_strings names = {0};
    struct ks_schemas references = {0};

    if (s->format->imports)
        names = s->format->imports(&s->job->c, text);
    ks_each(name, &names) {
        struct ks_schema *imported = ks_map_find(&s->seen, *name);
        const struct source *file = imported ? NULL : find_file(s, *name);
        if (file) {
            imported = ks_copy(arena, &(struct ks_schema){.name = *name}, sizeof *imported);
            ks_map_set(&s->seen, arena, *name, imported);
            resolve(s, imported, file->text);
        }
        if (imported && imported->fingerprint)
            ks_push(arena, &references, imported);
    }
    if (references.count)
        ks_push(arena, &references, NULL);

    schema->format = s->format->name;
    schema->text = text;
    schema->references = references.items;
    schema->fingerprint = ks_fingerprint(arena, schema);
}

const struct ks_schema *schema_file_resolve(struct job *job, const struct spec_part *part,
                                            const struct source *file)
{
    struct ks_schema *schema = ks_new(&job->c.arena, struct ks_schema);
    struct search s = {.job = job,
                       .format = format_find(part->format.value),
                       .origin = file->path,
                       .holder = part->schema.node->span.source->path};
    resolve(&s, schema, file->text);
    return schema;
}
