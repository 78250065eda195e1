/* A place in the encoded input. Slots mirror the schema, and grow only where something looks, so
 * a recursive schema has finitely many. */
#pragma once

#include "compiler/schema/type.h"

struct slot {
    const struct decoder *decoder;
    const struct type *logical; /* as the schema declares it */
    const struct type *type;    /* as it is decoded: the logical type's `stored`, if it has one */

    struct slot *parent;
    const char *name; /* of a member or branch */
    int index;        /* among the parent's members; -1 for an undeclared one of an open type */
    const char *path; /* for messages: "items[].price", or "$value" at the root */

    KS_LIST(struct slot *) children; /* the members or branches asked for so far, in no order */
    struct slot **by_index;          /* the declared ones among them */
    struct slot *key, *item;         /* of a map or array, once asked for */

    struct slot *document; /* of a root's member that is text: the Extended JSON in it */

    const struct expr *value; /* expr_input's result, so that it is one node */

    /* Of a root: members are read to see what kind of record it is, so none is expected. */
    bool is_probed;

    bool is_batch; /* of a root that is an array of JSON: its items may come one after another */
    bool is_loop;  /* it stands for its parent in a route's loop; see loop.c */

    /* While code is being emitted: what that code reads. */
    const char *local; /* the struct ks_value to fill, or NULL */
    bool wanted;       /* this or one of its children has a local */
    bool wants_bytes;  /* a struct whose local is to span its encoding, as an array's does */
};

struct slot *slot_root(struct compilation *c, const struct decoder *decoder,
                       const struct type *type, const char *path);

/* These make the slot if need be. */
struct slot *slot_member(struct compilation *c, struct slot *parent, int index);
struct slot *slot_undeclared(struct compilation *c, struct slot *parent, const char *name);
struct slot *slot_item(struct compilation *c, struct slot *collection);
struct slot *slot_key(struct compilation *c, struct slot *map);

/* The member or branch, if the emitted code reads it or anything in it. `parent` may be NULL. */
struct slot *slot_wanted_member(const struct slot *parent, int index);

/* Does it read any member or branch? `parent` may be NULL. */
bool slot_has_wanted_member(const struct slot *parent);

/* The struct or union that is decoded along with this slot; none for a root, an item or a key. */
struct slot *slot_container(const struct slot *slot);
