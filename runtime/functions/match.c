#include "runtime/abi/match.h"

#include <string.h>

int ks_is_text(struct ks_record *rec, struct ks_value *out, const struct ks_value *value,
               const struct ks_value *text)
{
    (void)rec;
    out->i =
        !value->null && value->size == text->size && memcmp(value->p, text->p, text->size) == 0;
    return 1;
}

int ks_is_letter(struct ks_record *rec, struct ks_value *out, const struct ks_value *value,
                 const struct ks_value *letters)
{
    (void)rec;
    out->i = !value->null && value->size == 1 && memchr(letters->p, *value->p, letters->size);
    return 1;
}

int ks_is_branch(struct ks_record *rec, struct ks_value *out, const struct ks_value *value,
                 int branch)
{
    (void)rec;
    out->i = !value->null && value->i == branch;
    return 1;
}

int ks_cast_or_null(struct ks_record *rec, struct ks_value *out, const struct ks_value *value,
                    int (*cast)(struct ks_record *, struct ks_value *, const struct ks_value *))
{
    if (!cast(rec, out, value))
        out->null = KS_NULL;
    return 1;
}
