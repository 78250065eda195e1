/* What the timers of generated code share. Contenders turn the same records into binary COPY rows
 * in turn, and each round prints their nanoseconds a record as a line of JSON. */
#pragma once

#include <endian.h>
#include <err.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "compiler/backend/backend.h"
#include "runtime/base/arena.h"
#include "runtime/base/buffer.h"

struct contender {
    const char *name;
    int (*run)(struct ks_record *rec);
};

/* The batch loop's side of the ABI. No contender keeps a list of its rows. */

int ks_row(struct ks_record *rec, const struct ks_write *write, const struct ks_value *topic)
{
    return rec && write && topic;
}

int ks_read_key(struct ks_record *rec, struct ks_value *slots, int count)
{
    return ks_refuse(rec, "unexpected read of %d key slots into %p", count, (void *)slots);
}

int ks_read_header(struct ks_record *rec, struct ks_value *out, const struct ks_value *name)
{
    out->null = KS_ABSENT;
    return ks_refuse(rec, "unexpected read of the header %.*s", (int)name->size, name->p);
}

int ks_skip(struct ks_record *rec, enum ks_skip why)
{
    return ks_refuse(rec, "unexpected skip, for reason %d", why);
}

/* A size of -1 is NULL. */
static inline void put_cell(struct ks_buffer *out, const void *bytes, int32_t size)
{
    size_t stored = size < 0 ? 0 : (size_t)size;
    uint32_t length = htobe32((uint32_t)size);
    ks_u8 *at = ks_buffer_room(out, sizeof length + stored);
    memcpy(at, &length, sizeof length);
    memcpy(at + sizeof length, bytes, stored);
    out->at += sizeof length + stored;
}

/* At least BUFSIZ spare bytes follow the contents. */
static inline struct ks_buffer read_file(const char *path)
{
    struct ks_buffer contents = {0};
    FILE *file = fopen(path, "rb");
    if (!file)
        err(1, "%s", path);
    while (!feof(file) && !ferror(file)) {
        ks_u8 *room = ks_buffer_room(&contents, BUFSIZ);
        contents.at += fread(room, 1, BUFSIZ, file);
    }
    fclose(file);
    ks_buffer_room(&contents, BUFSIZ);
    return contents;
}

static inline struct contender generated(const char *name, __typeof__(backend_jit) *compile,
                                         const char *path)
{
    struct ks_error error;
    struct ks_buffer code = read_file(path);
    const struct module *module = compile(ks_buffer_text(&code), &error);
    if (!module)
        errx(1, "%s", error.text);
    ks_buffer_free(&code);
    return (struct contender){name, module->program->streams[0]->values[0].run};
}

static inline double cpu_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* Each body in `records` follows its size. Returns the nanoseconds that one takes. */
static inline double time_pass(const struct contender *contender, struct ks_record *rec,
                               const struct ks_buffer *records)
{
    long count = 0;
    ks_buffer_truncate(&rec->out, 0);
    double started = cpu_nanoseconds();
    for (const ks_u8 *at = records->start; at < records->at; count++) {
        uint32_t size;
        memcpy(&size, at, sizeof size);
        rec->value = (struct ks_value){.p = at + sizeof size, .size = size};
        if (!contender->run(rec))
            errx(1, "%s refused record %ld: %s", contender->name, count, rec->cause);
        at += sizeof size + size;
    }
    return (cpu_nanoseconds() - started) / (double)count;
}

/* `arguments` are RECORDS ROWS ROUNDS. Every pass has to write just the bytes of ROWS. */
static inline void hold_contest(const struct contender *contenders, size_t count,
                                char *const *arguments)
{
    struct ks_buffer records = read_file(arguments[0]), rows = read_file(arguments[1]);
    struct ks_arena scratch = {0};
    struct ks_record rec = {.scratch = &scratch};

    for (long round = strtol(arguments[2], NULL, 10); round > 0; round--) {
        for (size_t i = 0; i < count; i++) {
            ks_arena_reset(&scratch);
            double nanoseconds = time_pass(&contenders[i], &rec, &records);
            if (ks_buffer_size(&rec.out) != ks_buffer_size(&rows) ||
                memcmp(rec.out.start, rows.start, ks_buffer_size(&rows)) != 0)
                errx(1, "%s wrote other rows than expected", contenders[i].name);
            printf("%s\"%s\": %.2f", i == 0 ? "{" : ", ", contenders[i].name, nanoseconds);
        }
        puts("}");
    }
}
