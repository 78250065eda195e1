/* The state of the function being emitted, shared by the files of the emitter's core. */
#pragma once

#include "compiler/emit/emit.h"

struct computed {
    const void *what;
    int block; /* the depth of the block that declares it */
};

/* The last steps of emit_step_in_series, and where in the function's text they are. */
struct series {
    const char *call, *lines;
    size_t start;
    struct ks_strings values, fields;
};

struct function {
    struct function *outer; /* the one that this interrupted */
    struct ks_buffer text;
    int indent;
    int block;
    struct ks_map names;
    KS_LIST(struct computed) computed;
    struct ks_map locals; /* the name of each of those, by its `what` */
    struct series series;
    struct span shown; /* the last line of the spec that a comment showed */
    int lines_before;  /* that one */
};

/* What was being written when emit_aside began. */
struct aside {
    struct ks_buffer text;
    int indent;
};

/* Diverts lines into a block of their own, which emit_aside_end returns for emit_lines. */
struct aside emit_aside(struct emitter *e);
const char *emit_aside_end(struct emitter *e, struct aside aside);

/* The local that holds `what` in this block, or NULL; and the way to say that one does. */
const char *emit_recall(const struct emitter *e, const void *what);
const char *emit_remember(struct emitter *e, const void *what, const char *name);

/* A comment with the spec's line, unless the last one showed it. */
void emit_origin(struct emitter *e, struct span span);

/* Emits the decoding of whatever `body`, the lines of an aside, read of `root`; then those. */
void emit_read(struct emitter *e, struct slot *root, const char *bytes, const char *body);

/* Ends the aside, and emits a loop over the collection in `bytes` with those lines as its body. */
void emit_turns(struct emitter *e, struct slot *layout, const char *bytes, struct aside aside);

/* The local that the decoder will fill. */
const char *emit_slot(struct emitter *e, struct slot *slot);

/* A C expression that is nonzero when the boolean is true. */
const char *emit_condition(struct emitter *e, const struct expr *condition);

/* Computes an EXPR_JSON. */
const char *emit_json(struct emitter *e, const struct expr *json);

/* Declares the names that are not a part of the rest, for ks_json_rest. */
const char *emit_left_out(struct emitter *e, const struct rest *rest);

/* Declares a struct ks_value that is named after `value`'s origin. */
const char *emit_temporary(struct emitter *e, const struct expr *value, const char *suffix);

/* `text` with each line that holds only a comment "@name" replaced by that hole's lines. */
struct hole {
    const char *name, *lines;
};
const char *emit_template(struct compilation *c, const char *text, const struct hole *holes);
