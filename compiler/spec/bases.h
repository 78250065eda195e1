/* What a spec takes from the files that it extends, which are its bases. The driver finds and
 * orders them (compiler/driver/extends.h), and a built binary holds them in that order. */
#pragma once

#include "compiler/spec/node.h"

/* Starts the name of a base among the files of a program. */
#define BASE_PREFIX "extends "

/* A spec's document laid over those of c->bases. NULL after a diagnostic. */
const struct node *bases_merge(struct compilation *c, const struct source *file);

/* The way from the spec's folder to that of one of its files: empty, or with a closing slash. */
const char *bases_folder_of(struct compilation *c, const struct source *file);

/* A text from that file, with each ${file:PATH} starting from the spec's folder. */
const char *bases_locate_files(struct compilation *c, const struct source *file, const char *text);

/* A base's text for a binary. The values that the spec overrides are blanked, since nothing has
 * checked them for secrets. Lines and columns stay as they were. */
const char *bases_text_in_force(struct compilation *c, const struct base *base,
                                const struct node *merged);
