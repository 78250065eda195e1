/* Refusing a record, and its scratch memory. */
#include "runtime/abi/record.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "runtime/base/arena.h"

enum {
    MAX_STACK = 3 << 20 /* of the 8 MiB that a thread has by default */
};

/* Does this conversion of a format, which ends at `letter`, stand for a value? */
static bool is_value(const char *conversion, const char *letter)
{
    return strchr("xXeEfFgG", *letter) || (*letter == 'd' && letter[-1] == 'l') ||
           (*letter == 's' && memchr(conversion, '.', (size_t)(letter - conversion)));
}

/* How many bytes the format prints before `end`. */
static size_t printed_before(struct ks_arena *arena, const char *format, const char *end,
                             va_list arguments)
{
    va_list copy;
    va_copy(copy, arguments);
    int size = vsnprintf(NULL, 0, ks_strndup(arena, format, (size_t)(end - format)), copy);
    va_end(copy);
    return (size_t)size;
}

/* Takes the values out of `text`, which the format has printed. */
static const char *redacted(struct ks_arena *arena, const char *text, const char *format,
                            va_list arguments)
{
    struct ks_strings pieces = {0};
    size_t start = 0;
    for (const char *at = format, *letter; (at = strchr(at, '%')); at = letter + 1) {
        letter = at + 1 + strspn(at + 1, "0123456789.*+-# hljzt");
        if (!is_value(at, letter))
            continue;
        size_t size = printed_before(arena, format, at, arguments) - start;
        ks_push(arena, &pieces, ks_strndup(arena, text + start, size));
        start = printed_before(arena, format, letter + 1, arguments);
    }
    ks_push(arena, &pieces, text + start);
    return ks_join(arena, &pieces, KS_HIDDEN);
}

static void refuse_discreetly(struct ks_record *rec, const char *format, va_list arguments)
{
    struct ks_arena arena = {0};
    va_list copy;
    va_copy(copy, arguments);
    const char *text = ks_vformat(&arena, format, copy);
    va_end(copy);
    snprintf(rec->frank_cause, sizeof rec->frank_cause, "%s", text);
    snprintf(rec->cause, sizeof rec->cause, "%s", redacted(&arena, text, format, arguments));
    ks_arena_free(&arena);
}

int ks_refuse(struct ks_record *rec, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (rec->discreet)
        refuse_discreetly(rec, format, arguments);
    else
        vsnprintf(rec->cause, sizeof rec->cause, format, arguments);
    va_end(arguments);
    rec->field = NULL;
    return 0;
}

int ks_blame(struct ks_record *rec, enum ks_stage stage, const char *field)
{
    if (!rec->field) {
        rec->stage = stage;
        rec->field = field;
    }
    return 0;
}

ks_u8 *ks_scratch(struct ks_record *rec, ks_size size)
{
    return ks_alloc(rec->scratch, size);
}

int ks_refuse_size(struct ks_record *rec)
{
    return ks_refuse(rec, "written out, the record takes more than %d MiB", KS_MAX_WRITTEN_MIB);
}

/* Each level of a recursive type has a local for every field. */
static size_t stack_taken(void)
{
    static _Thread_local uintptr_t highest;
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    if (here > highest)
        highest = here;
    return highest - here;
}

int ks_within_depth(struct ks_record *rec, int depth)
{
    if (depth > KS_MAX_DEPTH)
        return ks_refuse(rec, "it is nested more than %d levels deep", KS_MAX_DEPTH);
    if (stack_taken() > MAX_STACK)
        return ks_refuse(rec, "it is nested too deeply for a type with so many fields");
    return KS_WITHIN_SIZE(rec);
}
