/* Refusing a record, and its scratch memory. */
#include "runtime/abi/record.h"

#include <stdarg.h>
#include <stdio.h>

#include "runtime/base/arena.h"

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

int ks_within_depth(struct ks_record *rec, int depth)
{
    return depth <= KS_MAX_DEPTH ||
           ks_refuse(rec, "it is nested more than %d levels deep", KS_MAX_DEPTH);
}
