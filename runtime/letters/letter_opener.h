/* Turns the messages of a dead-letter topic back into the records that they were. */
#pragma once

#include "runtime/run/run.h"
#include "runtime/source/reread.h"

struct ks_letter_opener {
    const struct ks_run *run;
    struct ks_message record; /* the last that was opened */
    struct ks_rereader rereader;
    struct ks_arena arena;
    struct ks_map first_letters; /* by its record: where the letter lies */
};

void ks_letter_opener_init(struct ks_letter_opener *opener, const struct ks_run *run);
void ks_letter_opener_close(struct ks_letter_opener *opener);

/* Is the letter this pipeline's? Then `record` is as much as it holds, and takes over its list of
 * headers. */
bool ks_letter_origin(const struct ks_run *run, const struct ks_message *letter,
                      struct ks_message *record);

enum ks_letter_kind {
    KS_LETTER_DUE,
    KS_LETTER_FOREIGN, /* another pipeline's, or no letter at all */
    KS_LETTER_REPEAT,
};

/* The same into the opener's `record`, with a look at the letters before it. */
enum ks_letter_kind ks_letter_unwrap(struct ks_letter_opener *opener,
                                     const struct ks_message *letter);

/* Replaces a letter by its record, which lasts until the next call; or by NULL if it is another
 * pipeline's, or repeats an earlier letter. */
enum ks_status ks_letter_open(struct ks_letter_opener *opener, const struct ks_message **message,
                              struct ks_error *error);
