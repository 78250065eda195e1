/* Appends each order's total to the file that TOTALS names.
 * `kspec build orders.yaml --emit header` writes orders.h, for an editor to see. */
#include "orders.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static enum kspec_verdict say(struct kspec_sink *sink, enum kspec_verdict verdict, const char *why)
{
    snprintf(sink->message, sizeof sink->message, "%s", why);
    return verdict;
}

enum kspec_verdict kspec_open(struct kspec_sink *sink)
{
    const char *path = getenv("TOTALS");
    if (!path)
        return say(sink, KSPEC_REJECT, "TOTALS is not set");
    sink->state = fopen(path, "a");
    return sink->state ? KSPEC_ACCEPT : say(sink, KSPEC_RETRY, strerror(errno));
}

enum kspec_verdict kspec_write(struct kspec_sink *sink, const struct kspec_record *record)
{
    const struct kspec_value *order = record->value;
    if (record->deleted)
        return KSPEC_ACCEPT;
    if (order->lines.count == 0)
        return say(sink, KSPEC_REJECT, "the order has no lines");

    int64_t cents = 0;
    for (size_t i = 0; i < order->lines.count; i++)
        cents += order->lines.items[i].quantity * order->lines.items[i].cents;
    fprintf(sink->state, "%" PRId64 ",%" PRId64 ",%s\n", order->id, cents,
            order->coupon ? order->coupon->data : "");
    return KSPEC_ACCEPT;
}

enum kspec_verdict kspec_flush(struct kspec_sink *sink)
{
    bool durable = fflush(sink->state) == 0 && fsync(fileno(sink->state)) == 0;
    return durable ? KSPEC_ACCEPT : say(sink, KSPEC_RETRY, strerror(errno));
}

void kspec_close(struct kspec_sink *sink)
{
    fclose(sink->state);
}
