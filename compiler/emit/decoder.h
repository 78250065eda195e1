/* The code generator of a format. It fills slots from bytes, and knows nothing of targets.
 *
 * A slot with a `local` gets its whole value there, `null` included; the locals are declared
 * already. All else is skipped, but never read past the end. When a struct is null, or a union
 * takes another branch, the locals within it are set null too. */
#pragma once

#include "compiler/emit/emit.h"

struct decoder {
    /* `bytes` names a struct ks_value that holds exactly one value of the root's type: a record's
     * body, or what was kept for a slot with `wants_bytes`, whose type is then `root`'s and whose
     * value is not null. Only the first has root->path "$value" or "$key". */
    void (*read)(struct emitter *e, struct slot *root, const char *bytes);

    /* Emits a loop that fills the collection's key and item slots, either of which may be NULL or
     * not wanted, and then runs `body`. `bytes` names what `read` kept for the collection. */
    void (*each)(struct emitter *e, struct slot *collection, const char *bytes, const char *body);
};

/* Sets the slot's local, and every one within it, to `null`, such as "KS_NULL". */
void emit_null_slots(struct emitter *e, const struct slot *slot, const char *null);

/* Declares the locals that emitted code has asked of `root`. */
void emit_declare_locals(struct emitter *e, const struct slot *root);

/* Leaves the slots free for the next function or loop. */
void emit_forget_locals(struct slot *slot);
