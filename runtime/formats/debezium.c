#include "runtime/abi/debezium.h"

#include <string.h>

int ks_debezium_op_is(struct ks_record *rec, struct ks_value *out, const struct ks_value *op,
                      const struct ks_value *letters)
{
    (void)rec;
    out->i = !op->null && op->size == 1 && memchr(letters->p, *op->p, letters->size);
    return 1;
}

int ks_debezium_equals(struct ks_record *rec, struct ks_value *out, const struct ks_value *value,
                       const struct ks_value *placeholder)
{
    (void)rec;
    out->i = !value->null && value->size == placeholder->size &&
             memcmp(value->p, placeholder->p, value->size) == 0;
    return 1;
}
