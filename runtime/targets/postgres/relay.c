/* Avro's fields as cells: the run that a table describes, and the fields that are not usual. */
#include "runtime/targets/postgres/abi_relay_fast.h"

#include "runtime/abi/transform.h"

int ks_relay_any(struct ks_avro *in, enum ks_relay_kind kind, enum ks_avro_null null)
{
    struct ks_record *rec = in->rec;
    struct ks_value value;

    switch (kind) {
    case KS_RELAY_TEXT:
        return ks_avro_bytes(in, &value, null) && ks_pg_any_text(rec, &value);
    case KS_RELAY_BOOLEAN:
        return ks_avro_boolean(in, &value, null) && ks_pg_boolean(rec, &value);
    case KS_RELAY_INTEGER:
        return ks_avro_int(in, &value, null) && ks_pg_integer(rec, &value);
    case KS_RELAY_DATE:
        return ks_avro_int(in, &value, null) && ks_pg_date(rec, &value);
    case KS_RELAY_BIGINT:
        return ks_avro_long(in, &value, null) && ks_pg_bigint(rec, &value);
    case KS_RELAY_MILLIS:
        return ks_avro_timestamp(in, &value, null) && ks_pg_timestamp(rec, &value, KS_MILLIS);
    case KS_RELAY_LIKELY_MILLIS:
        return ks_avro_long(in, &value, null) &&
               (value.null || ks_likely_millis(rec, &value, &value)) &&
               ks_pg_timestamp(rec, &value, KS_MILLIS);
    case KS_RELAY_MICROS:
        return ks_avro_timestamp(in, &value, null) && ks_pg_timestamp(rec, &value, KS_MICROS);
    case KS_RELAY_REAL:
        return ks_avro_float(in, &value, null) && ks_pg_real(rec, &value);
    default:
        return ks_avro_double(in, &value, null) && ks_pg_double(rec, &value);
    }
}

/* The step of a record's last field. */
static const struct ks_relay_step *last_of(const struct ks_relay_step *record)
{
    const struct ks_relay_step *step = record;
    for (int left = record->cells; left > 0;)
        left -= (++step)->action != KS_RELAY_ACTION(KS_RELAY_RECORD, 1);
    return step;
}

/* Each action ends in a jump of its own, which is quicker and better predicted than a switch. */
#define NEXT_STEP() goto *actions[(++step)->action]

#define ACTION(label, kind, in_union)                                               \
    label:                                                                          \
    if (!KS_LIKELY(ks_relay_try(&r, KS_RELAY_##kind, in_union, (ks_u8)step->null))) \
        goto unusual;                                                               \
    NEXT_STEP();

#define ACTIONS(kind) ACTION(required_##kind, kind, 0) ACTION(optional_##kind, kind, 1)
#define LABELS(kind) [KS_RELAY_ACTION(KS_RELAY_##kind, 0)] = &&required_##kind, &&optional_##kind,

#define FOR_EACH_FIELD_KIND(X) \
    X(TEXT)                    \
    X(BOOLEAN) X(INTEGER) X(DATE) X(BIGINT) X(MILLIS) X(LIKELY_MILLIS) X(MICROS) X(REAL) X(DOUBLE)

__attribute__((aligned(64))) int ks_relay(struct ks_avro *in, const struct ks_relay_step *step,
                                          int cells)
{
    static const void *const actions[] = {[KS_RELAY_ACTION(KS_RELAY_RECORD, 1)] = &&record,
                                          [KS_RELAY_ACTION(KS_RELAY_END, 0)] = &&end,
                                          FOR_EACH_FIELD_KIND(LABELS)};
    struct ks_relay r = ks_relay_start(in, cells);
    goto *actions[step->action];

    FOR_EACH_FIELD_KIND(ACTIONS)
unusual:
    if (!ks_relay_slowly(&r, step->action / 2, step->null))
        return 0;
    NEXT_STEP();
record:
    if (ks_relay_enter(&r, (ks_u8)step->null))
        NEXT_STEP();
    if (!ks_relay_null(&r, (ks_u8)step->null, step->cells))
        return 0;
    step = last_of(step);
    NEXT_STEP();
end:
    ks_relay_store(&r);
    return 1;
}
