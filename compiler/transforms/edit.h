/* Changing the top-level fields of the part that a transform works on. */
#pragma once

#include "compiler/transforms/transform.h"

struct edit {
    const struct rewrite *rewrite;
    struct fields fields;         /* to change, reorder or replace at will */
    bool selects;                 /* the spec lists what to keep, so the rest is meant to go */
    struct ks_strings undeclared; /* JSON members that must not be carried over as they are */
};

/* Does the part have fields to name? If it is no struct, this reports it and spoils the part. */
bool edit_has_fields(const struct rewrite *rewrite);

/* False when the part's fields cannot be listed: it is a constant null, or this has said why. */
bool edit_begin(struct edit *edit, const struct rewrite *rewrite);

/* NULL when this version lacks it. A member of schemaless JSON that was not declared is added. The
 * result is good until the next call. */
struct field *edit_find(struct edit *edit, struct text name);

/* Takes one of the fields out. */
void edit_drop(struct edit *edit, struct field *field);

/* Makes the part a struct of the fields, unless they are what it already has. */
void edit_finish(const struct edit *edit);

/* Reports a value that the transform cannot take, and returns expr_error. */
const struct expr *edit_refuse(const struct rewrite *rewrite, struct span span,
                               const struct expr *value, const char *what, const char *help);

/* False for an error, and for a field that is only ever null. */
bool edit_has_values(const struct expr *value);

/* Gives a value's replacement. `span` is where the spec names the value. */
typedef const struct expr *edit_function(const struct rewrite *rewrite, const void *options,
                                         const struct expr *value, struct span span);

/* Replaces the named field, if this version has it. */
void edit_change(struct edit *edit, struct text name, const void *options, edit_function *change);

/* A whole edit of one field, or of the part itself when the name is left out or empty. */
void edit_map(const struct rewrite *rewrite, struct text name, const void *options,
              edit_function *change);
