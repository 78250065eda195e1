/* Refusing a record, and its scratch memory. */
#include "runtime/abi/record.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>

#include "runtime/base/arena.h"

enum {
    MAX_STACK = 3 << 20 /* of the 8 MiB that a thread has by default */
};

int ks_refuse(struct ks_record *rec, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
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
