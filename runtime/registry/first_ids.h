/* Without a registry, nothing says which schema id stands for the spec's `schema` file. So the
 * first id of each topic is taken for it, and is stored with the offsets. Threads may share this.
 */
#pragma once

#include <stdbool.h>

#include "runtime/abi/program.h"
#include "runtime/base/arena.h"

struct ks_first_ids;

struct ks_first_ids *ks_first_ids_open(void);
void ks_first_ids_close(struct ks_first_ids *ids);

enum ks_id_verdict {
    KS_ID_IS_FIRST,
    KS_ID_IS_ANOTHER,
    KS_ID_HAD_OTHER_FILE, /* it came first while the file said something else */
};

/* Makes `id` the first of the topic's keys or values, unless the file, which `fingerprint` stands
 * for, has one. Sets *first to that. */
enum ks_id_verdict ks_first_ids_meet(struct ks_first_ids *ids, const char *topic, bool is_key,
                                     const char *id, const char *fingerprint, const char **first);

/* What to store with a topic's offsets: a short word of ASCII that lives as long as `ids`, or NULL
 * when there is nothing. `ids` may be NULL. */
const char *ks_first_ids_text(struct ks_first_ids *ids, const char *topic);

/* Takes what was stored, before the topic's records are decoded. `ids` and `text` may be NULL. */
void ks_first_ids_load(struct ks_first_ids *ids, const char *topic, const char *text);
