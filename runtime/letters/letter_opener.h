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

/* Replaces a letter by its record, which lasts until the next call; or by NULL if it is another
 * pipeline's, or repeats an earlier letter. */
enum ks_status ks_letter_open(struct ks_letter_opener *opener, const struct ks_message **message,
                              struct ks_error *error);
