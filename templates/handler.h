/* What a kspec handler receives and has to define. It is generated: edit the spec instead. */
#ifndef KSPEC_HANDLER_H
#define KSPEC_HANDLER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* UTF-8, with a NUL after it that `size` does not count. */
struct kspec_text {
    const char *data;
    size_t size;
};

struct kspec_bytes {
    const unsigned char *data;
    size_t size;
};

/* What may be missing is a pointer, and NULL then. All of a record lasts until kspec_write
 * returns. */
struct kspec_record;

/* @structs */
/* Each worker has its own, and calls the functions one at a time. */
struct kspec_sink {
    void *state;       /* the handler's own */
    char message[256]; /* why it rejects, or asks for a retry */
};

enum kspec_verdict {
    KSPEC_ACCEPT,
    KSPEC_REJECT, /* of kspec_write: a bad record. Of the others: stop the program */
    KSPEC_RETRY,  /* close, open again, and repeat every record since the last flush */
};

enum kspec_verdict kspec_open(struct kspec_sink *sink);
enum kspec_verdict kspec_write(struct kspec_sink *sink, const struct kspec_record *record);

/* Offsets move once it accepts, so it has to make the records durable. */
enum kspec_verdict kspec_flush(struct kspec_sink *sink);
void kspec_close(struct kspec_sink *sink);

#endif
