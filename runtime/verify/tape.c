#include "runtime/verify/tape.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    WRITTEN_AT_ONCE = 256 << 10,
    READ_AT_ONCE = 64 << 10,
    FREED_AT_ONCE = 4 << 20,
};

/* /tmp is often memory. */
struct ks_spill ks_spill_open(void)
{
    const char *chosen = getenv("TMPDIR");
    if (chosen && *chosen)
        return (struct ks_spill){chosen, 0};
    return (struct ks_spill){access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp", 0};
}

enum ks_status ks_spill_status(const struct ks_spill *spill, struct ks_error *error)
{
    if (!spill->failure)
        return KS_OK;
    return ks_fail(error, KS_FAULT,
                   "cannot keep temporary files in %s: %s; set TMPDIR to a folder with room for "
                   "the topics' rows and the tables'",
                   spill->folder, strerror(spill->failure));
}

static void note_failure(struct ks_tape *tape)
{
    if (!tape->spill->failure)
        tape->spill->failure = errno;
}

static void make_file(struct ks_tape *tape)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/kspec-XXXXXX", tape->spill->folder);
    tape->file = mkostemp(path, O_CLOEXEC);
    tape->has_file = tape->file >= 0;
    if (!tape->has_file || unlink(path))
        note_failure(tape);
}

static void flush(struct ks_tape *tape)
{
    if (!tape->has_file && !tape->spill->failure)
        make_file(tape);
    for (const ks_u8 *at = tape->buffer.start; at < tape->buffer.at && !tape->spill->failure;) {
        ssize_t written = write(tape->file, at, (size_t)(tape->buffer.at - at));
        if (written >= 0)
            at += written;
        else if (errno != EINTR)
            note_failure(tape);
    }
    tape->buffer.at = tape->buffer.start;
}

void ks_tape_put(struct ks_tape *tape, const void *bytes, size_t size)
{
    tape->buffer.at = mempcpy(ks_buffer_room(&tape->buffer, size), bytes, size);
    if (ks_buffer_size(&tape->buffer) >= WRITTEN_AT_ONCE)
        flush(tape);
}

void ks_tape_rewind(struct ks_tape *tape)
{
    if (!tape->has_file)
        return;
    flush(tape);
    ks_buffer_free(&tape->buffer);
    if (lseek(tape->file, 0, SEEK_SET))
        note_failure(tape);
}

/* What is read mostly goes to another tape, which can then have its room. */
static void free_room(struct ks_tape *tape)
{
    for (; tape->read - tape->freed >= FREED_AT_ONCE; tape->freed += FREED_AT_ONCE)
        fallocate(tape->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, tape->freed,
                  FREED_AT_ONCE);
}

static bool refill(struct ks_tape *tape, size_t size)
{
    struct ks_buffer *buffer = &tape->buffer;
    size_t left = ks_buffer_size(buffer) - tape->taken;
    if (left)
        memmove(buffer->start, buffer->start + tape->taken, left);
    ks_buffer_truncate(buffer, left);
    tape->taken = 0;
    while (tape->has_file && ks_buffer_size(buffer) < size) {
        size_t wanted = MAX(size, READ_AT_ONCE - 1) - ks_buffer_size(buffer);
        ssize_t got = read(tape->file, ks_buffer_room(buffer, wanted), wanted);
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            note_failure(tape);
        if (got <= 0)
            break;
        buffer->at += got;
        tape->read += got;
        free_room(tape);
    }
    return ks_buffer_size(buffer) >= size;
}

const ks_u8 *ks_tape_take(struct ks_tape *tape, size_t size)
{
    if (tape->spill->failure ||
        (ks_buffer_size(&tape->buffer) - tape->taken < size && !refill(tape, size)))
        return NULL;
    tape->taken += size;
    return tape->buffer.start + tape->taken - size;
}

void ks_tape_close(struct ks_tape *tape)
{
    if (tape->has_file)
        close(tape->file);
    ks_buffer_free(&tape->buffer);
    *tape = (struct ks_tape){.spill = tape->spill};
}
