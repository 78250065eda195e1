#include "compiler/driver/files.h"

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/stat.h>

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

bool file_is_regular(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode);
}

bool file_is_same(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

const char *file_identity(struct ks_arena *arena, const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return path;
    return ks_format(arena, "%ju:%ju", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino);
}
