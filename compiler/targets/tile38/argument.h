/* A template's words as the text of RESP arguments, each typed and checked for its place. */
#pragma once

#include "compiler/targets/tile38/template.h"

/* What the word stands for; a constant null in a version that lacks the field. */
const struct expr *argument_value(struct compilation *c, const struct word *word,
                                  const struct record *record);

/* `word` lies in its template, since a maximum is checked against the minimum before it. */
const struct expr *argument_text(struct compilation *c, const struct word *word,
                                 const struct record *record);

/* The same for another value in the place of a key or an id. */
const struct expr *argument_name(struct compilation *c, const struct word *word,
                                 const struct expr *value);
