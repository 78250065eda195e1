/* Bytes that are written once and then read once, in order. What outgrows a buffer goes to a
 * temporary file that has no name. */
#pragma once

#include <sys/types.h>

#include "runtime/base/buffer.h"
#include "runtime/base/status.h"

/* Where the files are. The first failure sticks, and every tape is empty from then on. */
struct ks_spill {
    const char *folder;
    int failure; /* an errno */
};

struct ks_spill ks_spill_open(void);
enum ks_status ks_spill_status(const struct ks_spill *spill, struct ks_error *error);

/* Zeroed but for the first member, it is empty and ready. */
struct ks_tape {
    struct ks_spill *spill;
    struct ks_buffer buffer;
    size_t taken; /* of the buffer */
    bool has_file;
    int file;
    off_t read, freed; /* of the file */
};

void ks_tape_put(struct ks_tape *tape, const void *bytes, size_t size);

/* Ends the writing. */
void ks_tape_rewind(struct ks_tape *tape);

/* The next bytes, which last until the next call; or NULL at the end. */
const ks_u8 *ks_tape_take(struct ks_tape *tape, size_t size);

void ks_tape_close(struct ks_tape *tape);
