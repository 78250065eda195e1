#include "compiler/driver/files.h"

#include <errno.h>
#include <stdio.h>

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
