/* The two ways in which ks_json_read reads a record. */
#pragma once

#include "runtime/abi/json_read.h"
#include "runtime/codecs/json_index.h"
#include "runtime/formats/json_name.h"

/* Reads any text on any processor, and says what is wrong with it. */
int ks_json_read_plainly(struct ks_record *rec, const struct ks_value *text,
                         const struct ks_json_table *table, struct ks_value *const *values);

/* Gives the same values, or declines: every bad record, and some unusual good ones. */
bool ks_json_read_indexed(struct ks_record *rec, const struct ks_value *text,
                          const struct ks_json_table *table, struct ks_value *const *values,
                          ks_json_indexer *indexer);

/* The place of the object's member with that name, or NULL when nothing reads it. */
static inline const struct ks_json_place *ks_json_find_member(const struct ks_json_place *places,
                                                              const struct ks_json_place *object,
                                                              struct ks_json_name name)
{
    for (unsigned bucket = ks_json_name_hash(name);; bucket++) {
        int number = object->buckets[bucket & object->mask];
        const struct ks_json_place *member = &places[number];
        if (!number)
            return NULL;
        if (member->name_size == name.size && ks_json_name_equal(name, member->name))
            return member;
    }
}

/* The same for a name that has escapes, given without its quotes. */
const struct ks_json_place *ks_json_find_escaped(struct ks_record *rec,
                                                 const struct ks_json_place *places,
                                                 const struct ks_json_place *object,
                                                 const ks_u8 *text, size_t size);
