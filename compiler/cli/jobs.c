#include "compiler/cli/jobs.h"

#include <fts.h>
#include <string.h>

#include "compiler/driver/extends.h"

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool is_spec(const FTSENT *entry)
{
    const char *ending = strrchr(entry->fts_name, '.');
    bool is_yaml = ending && (strcasecmp(ending, ".yaml") == 0 || strcasecmp(ending, ".yml") == 0);
    bool is_folder = entry->fts_info == FTS_D || entry->fts_info == FTS_DP;
    return !is_folder && (is_yaml || entry->fts_level == 0);
}

static struct ks_strings specs_at(struct ks_arena *arena, const char *path)
{
    struct ks_strings specs = {0};
    char *roots[] = {ks_strdup(arena, path), NULL};
    FTS *walk = fts_open(roots, FTS_COMFOLLOW | FTS_PHYSICAL | FTS_NOCHDIR, by_name);
    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        if (entry->fts_level > 0 && entry->fts_name[0] == '.')
            fts_set(walk, entry, FTS_SKIP);
        else if (is_spec(entry))
            ks_push(arena, &specs, ks_strdup(arena, entry->fts_path));
    }
    if (walk)
        fts_close(walk);
    return specs;
}

struct ks_strings jobs_find_specs(struct arguments *arguments)
{
    struct ks_strings specs = {0};
    ks_each(path, &arguments->paths) {
        struct ks_strings found = specs_at(&arguments->arena, *path);
        if (!found.count) {
            usage_error(arguments->command, "there is no .yaml file in %s", *path);
            return found;
        }
        ks_each(spec, &found)
            ks_push(&arguments->arena, &specs, *spec);
    }
    return extends_only_specs(&arguments->arena, &specs);
}

struct job job_new(const struct arguments *arguments, const char *path)
{
    return (struct job){.path = path,
                        .with_target = arguments_get(arguments, "--target"),
                        .offline = arguments_get(arguments, "--offline")};
}
