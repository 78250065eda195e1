/* Reads a text with the plain reader and with each indexer, for the fuzzer and the unit test. */
#pragma once

#include "runtime/base/arena.h"
#include "runtime/formats/json_readers.h"

enum {
    PLACE_ROOT,
    PLACE_S,
    PLACE_I,
    PLACE_F,
    PLACE_D,
    PLACE_J,
    PLACE_LONG,
    PLACE_O,
    PLACE_O_S,
    PLACE_O_EMPTY,
    PLACES,
    BUCKETS = 32,
};

/* As the compiler does. */
static inline void list_members(struct ks_json_place *places, int object, int first, int end,
                                int *buckets)
{
    struct ks_json_place *to = &places[object];
    to->first = first;
    to->count = end - first;
    to->buckets = buckets;
    to->mask = BUCKETS - 1;
    for (int number = first; number < end; number++) {
        const ks_u8 *name = (const ks_u8 *)places[number].name;
        size_t size = places[number].name_size;
        unsigned bucket = ks_json_name_hash(ks_json_name(name, size, name + size));
        while (buckets[bucket % BUCKETS])
            bucket++;
        buckets[bucket % BUCKETS] = number;
        to->filter |= ks_json_name_bit(name, size);
        to->required_count += places[number].required;
    }
}

static inline const struct ks_json_table *members_table(void)
{
    static struct ks_json_place places[PLACES] = {
        [PLACE_ROOT] = {"", .as = KS_JSON_AS_STRUCT},
        [PLACE_S] = {"s", KS_JSON_AS_STRING, KS_JSON_NAME("s")},
        [PLACE_I] = {"i", KS_JSON_AS_INTEGER, .precision = 64, KS_JSON_NAME("i")},
        [PLACE_F] = {"f", KS_JSON_AS_FLOAT, .precision = 64, KS_JSON_NAME("f")},
        [PLACE_D] = {"d", KS_JSON_AS_DECIMAL, KS_JSON_NAME("d")},
        [PLACE_J] = {"j", KS_JSON_AS_JSON, KS_JSON_NAME("j")},
        [PLACE_LONG] = {"long", KS_JSON_AS_STRING, KS_JSON_NAME("a name of over sixteen bytes")},
        [PLACE_O] = {"o", KS_JSON_AS_STRUCT, KS_JSON_NAME("o")},
        [PLACE_O_S] = {"o.s", KS_JSON_AS_STRING, .required = 1, KS_JSON_NAME("s")},
        [PLACE_O_EMPTY] = {"o.", KS_JSON_AS_JSON, KS_JSON_NAME("")},
    };
    static const struct ks_json_table table = {places, PLACES, KS_JSON_BARE_VALUE};
    static int outer[BUCKETS], inner[BUCKETS];
    if (!places->count) {
        list_members(places, PLACE_ROOT, PLACE_S, PLACE_O_S, outer);
        list_members(places, PLACE_O, PLACE_O_S, PLACES, inner);
    }
    return &table;
}

struct reading {
    struct ks_arena scratch;
    struct ks_record rec;
    struct ks_value values[PLACES], *addresses[PLACES];
};

static inline void start_reading(struct reading *reading)
{
    *reading = (struct reading){.rec.scratch = &reading->scratch};
    for (int i = 0; i < PLACES; i++)
        reading->addresses[i] = &reading->values[i];
}

static inline bool is_same_value(enum ks_json_as as, const struct ks_value *a,
                                 const struct ks_value *b)
{
    if (a->null || b->null)
        return a->null == b->null;
    if (as == KS_JSON_AS_INTEGER || as == KS_JSON_AS_FLOAT)
        return a->i == b->i; /* a float's bits */
    return a->size == b->size && memcmp(a->p, b->p, a->size) == 0 &&
           (as != KS_JSON_AS_DECIMAL || a->scale == b->scale);
}

static inline const char *readings_differ(const struct ks_value *text,
                                          const struct ks_json_table *table, bool is_usual)
{
    const char *why = NULL;
    struct reading plain, indexed;
    start_reading(&plain);
    bool is_good = ks_json_read_plainly(&plain.rec, text, table, plain.addresses);
    bool has_members = !table->places->count;
    for (int i = 1; i < table->count && is_good; i++)
        has_members |= plain.values[i].null != KS_ABSENT;

    for (int rank = 0; ks_json_indexer_at(rank); rank++) {
        start_reading(&indexed);
        bool taken = ks_json_read_indexed(&indexed.rec, text, table, indexed.addresses,
                                          ks_json_indexer_at(rank));
        if (taken && !is_good)
            why = "an indexer took a bad record";
        if (!taken && is_good && is_usual && has_members)
            why = "an indexer declined a usual record";
        for (int i = 0; i < table->count && taken && is_good; i++)
            if (!is_same_value(table->places[i].as, &plain.values[i], &indexed.values[i]))
                why = "an indexer gave another value";
        ks_arena_free(&indexed.scratch);
    }
    ks_arena_free(&plain.scratch);
    return why;
}

/* How, or NULL. It reads some members, and then the whole as JSON, which any valid text is. */
static inline const char *readers_disagree(const ks_u8 *bytes, size_t size, bool is_usual)
{
    static const struct ks_json_place any = {.path = "", .as = KS_JSON_AS_JSON};
    static const struct ks_json_table whole = {&any, 1, KS_JSON_FRAMED};
    struct ks_value text = {.p = bytes, .size = size};
    return readings_differ(&text, members_table(), is_usual)
               ?: readings_differ(&text, &whole, is_usual);
}
