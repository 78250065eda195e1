/* A depth-first walk. A file that two others extend keeps its first place, since reading it again
 * would undo what the first of them had overridden. */
#include "compiler/driver/extends.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>

#include "compiler/check/spec_read.h"
#include "compiler/driver/files.h"
#include "runtime/base/map.h"

enum {
    MOST_BASES = 64
};

struct walk {
    struct compilation *c;
    const char *spec_folder;
    KS_LIST(const struct source *) open; /* from the spec to the file that is being read */
};

static bool follow_all(struct walk *w, const struct source *file, const char *name);

static const char *folder_of(struct ks_arena *arena, const char *path)
{
    return ks_strndup(arena, path, (size_t)(basename(path) - path));
}

static const char *joined(struct ks_arena *arena, const char *folder, const char *name)
{
    return *name == '/' ? name : ks_format(arena, "%s%s", folder, name);
}

/* "a/./b/../c" as "a/c", which is how CI knows the file. A symbolic link can make them differ. */
static const char *tidied(struct ks_arena *arena, const char *folder, const char *path)
{
    struct ks_strings steps = {0};
    for (char *rest = ks_strdup(arena, path), *step; (step = strsep(&rest, "/"));) {
        const char *last = steps.count ? steps.items[steps.count - 1] : "";
        if (strcmp(step, "..") == 0 && *last && strcmp(last, "..") != 0)
            steps.count--;
        else if (strcmp(step, ".") != 0)
            ks_push(arena, &steps, step);
    }
    const char *tidy = ks_join(arena, &steps, "/");
    return file_is_same(joined(arena, folder, tidy), joined(arena, folder, path)) ? tidy : path;
}

static const char *closest_in_folder(struct ks_arena *arena, const char *path)
{
    struct ks_strings names = {0};
    DIR *folder = opendir(ks_format(arena, "%s.", folder_of(arena, path)));
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (strcasestr(entry->d_name, ".y"))
            ks_push(arena, &names, ks_strdup(arena, entry->d_name));
    if (folder)
        closedir(folder);
    return diag_closest(basename(path), &names);
}

static bool report_unreadable(struct compilation *c, const struct text *written, const char *path)
{
    bool is_missing = errno == ENOENT;
    struct diagnostic *d = diag_error(c, written->node->span, DIAG_BASE_FILE, "cannot read %s: %s",
                                      path, strerror(errno));
    const char *closest = is_missing ? closest_in_folder(&c->arena, path) : NULL;
    if (closest)
        diag_help(c, d, "did you mean \"%s%s\"?", folder_of(&c->arena, written->value), closest);
    else
        d->help = "name a YAML file, by its path from this file's folder";
    return false;
}

static bool closes_cycle(struct walk *w, const struct text *written, const char *path)
{
    struct ks_strings cycle = {0};
    ks_each(file, &w->open)
        if (cycle.count || file_is_same((*file)->path, path))
            ks_push(&w->c->arena, &cycle, (*file)->path);
    if (cycle.count)
        diag_error(w->c, written->node->span, DIAG_BASE_CYCLE, "this makes a cycle: %s extends %s",
                   ks_join(&w->c->arena, &cycle, " extends "), cycle.items[0])
            ->help = "remove this, and put what the files share in one that extends none of them";
    return cycle.count;
}

/* `holder` is the name of the file that says `extends`. */
static bool follow(struct walk *w, const struct text *written, const char *holder)
{
    struct compilation *c = w->c;
    struct ks_arena *arena = &c->arena;
    const char *name =
        tidied(arena, w->spec_folder, joined(arena, folder_of(arena, holder), written->value));
    const char *path = tidied(arena, "", joined(arena, w->spec_folder, name));
    if (closes_cycle(w, written, path))
        return false;
    ks_each(base, &c->bases)
        if (file_is_same(base->file->path, path))
            return true;
    if (c->bases.count + w->open.count > MOST_BASES) {
        diag_error(c, written->node->span, DIAG_TOO_LARGE, "the spec extends more than %d files",
                   MOST_BASES)
            ->help = "join some of them";
        return false;
    }

    const struct source *file = file_read(arena, path);
    if (!file)
        return report_unreadable(c, written, path);
    if (!follow_all(w, file, name))
        return false;
    ks_push(arena, &c->bases, {.name = name, .file = file});
    return true;
}

static bool follow_all(struct walk *w, const struct source *file, const char *name)
{
    struct compilation *c = w->c;
    const struct node *root = node_from_yaml(c, file);
    if (!root)
        return false;
    if (w->open.count && root->kind != NODE_MAP && root->kind != NODE_NULL) {
        diag_error(c, root->span, DIAG_OPTION_KIND, "a file that is extended is a mapping, not %s",
                   node_describe(root))
            ->help = "write it as a part of a spec, under keys such as `source:` and `transforms:`";
        return false;
    }

    struct spec spec = {0};
    bool ok = option_read(c, option_find(spec_options, "extends"), node_get(root, "extends"),
                          "extends", &spec);
    ks_push(&c->arena, &w->open, file);
    ks_each(written, &spec.extends)
        ok = ok && follow(w, written, name);
    w->open.count--;
    return ok;
}

bool extends_read(struct compilation *c, const struct source *spec)
{
    c->spec_file = spec;
    struct walk w = {.c = c, .spec_folder = folder_of(&c->arena, spec->path)};
    return follow_all(&w, spec, "");
}

/* Notes what the file extends, and returns whether it lacks something that a spec needs. */
static bool survey(struct ks_arena *arena, const char *path, struct ks_map *extended)
{
    struct compilation c = {0};
    const struct source *file = file_read(&c.arena, path);
    if (file && extends_read(&c, file))
        spec_read(&c, file);
    ks_each(base, &c.bases)
        ks_map_set(extended, arena, file_identity(&c.arena, base->file->path), path);
    bool is_partial = false;
    ks_each(diagnostic, &c.diagnostics)
        is_partial |= (*diagnostic)->code == DIAG_MISSING_OPTION;
    ks_arena_free(&c.arena);
    return is_partial;
}

struct ks_strings extends_only_specs(struct ks_arena *arena, const struct ks_strings *paths)
{
    struct ks_map extended = {0};
    bool *is_partial = ks_new_array(arena, bool, paths->count);
    for (size_t i = 0; i < paths->count; i++) /* a pipe can be read only once */
        is_partial[i] =
            file_is_regular(paths->items[i]) && survey(arena, paths->items[i], &extended);

    struct ks_strings specs = {0};
    for (size_t i = 0; i < paths->count; i++)
        if (!is_partial[i] || !ks_map_find(&extended, file_identity(arena, paths->items[i])))
            ks_push(arena, &specs, paths->items[i]);
    return specs;
}
