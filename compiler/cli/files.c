#include "compiler/cli/files.h"

#include <errno.h>
#include <fts.h>
#include <stdio.h>
#include <string.h>

#include "compiler/spec/encoding.h"
#include "runtime/base/buffer.h"

enum {
    LARGEST_FILE = 16 << 20,
    CHUNK = 64 << 10
};

const struct source *file_read_rest(struct ks_arena *arena, FILE *file, const char *path,
                                    size_t most)
{
    struct ks_buffer bytes = {0};
    while (!feof(file) && !ferror(file) && ks_buffer_size(&bytes) <= most) {
        size_t size = fread(ks_buffer_room(&bytes, CHUNK), 1, CHUNK, file);
        bytes.at += size;
    }
    int failure = ferror(file) ? errno : ks_buffer_size(&bytes) > most ? EFBIG : 0;
    fclose(file);

    struct source *source = ks_new(arena, struct source);
    source->path = path;
    source->size = ks_buffer_size(&bytes);
    source->text = ks_buffer_finish(&bytes, arena);
    errno = failure;
    return failure ? NULL : encoding_convert(arena, source, encoding_marked(source));
}

const struct source *file_read(struct ks_arena *arena, const char *path)
{
    FILE *file = fopen(path, "rb");
    return file ? file_read_rest(arena, file, path, LARGEST_FILE) : NULL;
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool is_spec(const FTSENT *entry)
{
    const char *ending = strrchr(entry->fts_name, '.');
    bool is_yaml = ending && (strcmp(ending, ".yaml") == 0 || strcmp(ending, ".yml") == 0);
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

struct ks_strings file_find_specs(struct arguments *arguments)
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
    return specs;
}
