/* Prints C. A function's body is emitted first, and records which slots it reads; the decoder's
 * code then goes in front of it, so only those are decoded. In every generated function `rec` is
 * the struct ks_record, and returning 0 refuses it. */
#pragma once

#include "compiler/expr/expr.h"
#include "runtime/base/map.h"

struct emitter {
    struct compilation *c;
    struct function *function;     /* the one being emitted */
    struct ks_buffer tables;       /* what rows are written to */
    struct ks_buffer declarations; /* prototypes and constants */
    struct ks_buffer definitions;  /* finished functions */
    struct ks_buffer streams;      /* schemas, and the function for each */
    struct ks_map global_names;
    struct ks_map helpers;
    struct ks_map constants;
    size_t key_slot_count;
    struct ks_strings hidden; /* the paths of the fields that the spec hides */
};

/* Lines. emit_open appends " {" and indents; emit_else takes "else" or "else if (...)". */
void emit_line(struct emitter *e, const char *format, ...) __attribute__((format(printf, 2, 3)));
void emit_open(struct emitter *e, const char *format, ...) __attribute__((format(printf, 2, 3)));
void emit_else(struct emitter *e, const char *format, ...) __attribute__((format(printf, 2, 3)));
void emit_close(struct emitter *e);
void emit_blank(struct emitter *e);
void emit_comment(struct emitter *e, const char *text); /* any text is safe */

/* Lines that were emitted earlier, at the current indentation. */
void emit_lines(struct emitter *e, const char *lines);

/* KS_READ(call, "field"); and its two siblings. */
void emit_step(struct emitter *e, enum ks_stage stage, const char *field, const char *call, ...)
    __attribute__((format(printf, 4, 5)));

/* The step helper(context, &value), of a helper that also has the form helper_each, which takes
 * several values: steps that follow each other become one call of that. */
void emit_step_in_series(struct emitter *e, enum ks_stage stage, const char *field,
                         const char *helper, const char *context, const char *value);

/* Quoting: the only ways for text from a spec or schema to reach C. */
const char *c_string(struct emitter *e, const char *text);
const char *c_bytes(struct emitter *e, const void *bytes, size_t size);
const char *c_comment(struct emitter *e, const char *text);
const char *c_local(struct emitter *e, const char *hint);  /* a new name within the function */
const char *c_global(struct emitter *e, const char *hint); /* a new name within the file */

/* Starts a static function, even in the middle of another; `parameters` follow `rec`, and may be
 * empty. The names rec, in, bytes, depth and slots are never given out, so they are free here. */
void emit_function(struct emitter *e, const char *name, const char *parameters);
void emit_function_end(struct emitter *e);

/* The name of the helper function that does `job` for `subject`, such as skipping a recursive
 * type. Sets *is_new the first time, when the caller has to emit it. */
const char *emit_helper(struct emitter *e, const char *job, const void *subject, const char *hint,
                        bool *is_new);

/* Computes a value, unless this block or one around it already has, and returns the name of its
 * struct ks_value. That of a struct has `null` alone; that of an array or map is for emit_each. */
const char *emit_value(struct emitter *e, const struct expr *value);

/* Emits a loop over an array or map that is not null. `body` emits one turn of it; `key` is NULL
 * for an array. */
void emit_each(struct emitter *e, const struct expr *collection,
               void (*body)(struct emitter *e, const struct expr *key, const struct expr *item,
                            void *context),
               void *context);
