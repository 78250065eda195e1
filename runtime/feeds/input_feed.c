/* Feeds a worker from the host's input. */
#include <stdlib.h>

#include "runtime/feeds/feed.h"

struct input_feed {
    struct ks_feed feed;
    struct ks_input *input;
    struct ks_arena arena;
    bool warned; /* that the next record may be slow */
};

static enum ks_status next(struct ks_feed *feed, struct ks_arrival *arrival, enum ks_supply *supply,
                           struct ks_error *error)
{
    struct input_feed *self = (struct input_feed *)feed;
    self->warned = !self->warned && self->input->may_wait && self->input->may_wait(self->input);
    if (self->warned) {
        *supply = KS_SUPPLY_SLOW;
        return KS_OK;
    }

    struct ks_message *message = NULL;
    ks_arena_reset(&self->arena);
    KS_TRY(self->input->next(self->input, &self->arena, &message, error));
    *arrival = (struct ks_arrival){.message = message, .is_in_order = true};
    *supply = message ? KS_SUPPLY_ENTRY : KS_SUPPLY_END;
    return KS_OK;
}

static void close_feed(struct ks_feed *feed)
{
    struct input_feed *self = (struct input_feed *)feed;
    ks_arena_free(&self->arena);
    free(self);
}

struct ks_feed *ks_input_feed_open(struct ks_input *input)
{
    struct input_feed *self = ks_resize(NULL, sizeof *self);
    *self = (struct input_feed){.feed = {.next = next, .close = close_feed}, .input = input};
    return &self->feed;
}
