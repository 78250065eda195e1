/* Feeds a replay from the sink's dead-letter table, page by page, on a connection of its own. */
#include <stdlib.h>

#include "runtime/feeds/feed.h"
#include "runtime/source/reread.h"

enum {
    PAGE = 200
};

struct letter_feed {
    struct ks_feed feed;
    const struct ks_run *run;
    struct ks_sink *sink;
    struct ks_arena arena;
    struct ks_messages page;
    size_t taken;
    struct ks_rereader rereader;
};

static enum ks_status turn_page(struct letter_feed *self, struct ks_error *error)
{
    const struct ks_message *last = self->taken ? &self->page.items[self->taken - 1] : NULL;
    struct ks_arena previous = self->arena;
    self->arena = (struct ks_arena){0};
    self->page = (struct ks_messages){0};
    self->taken = 0;
    enum ks_status status = self->run->host->sink->dead_letters(self->sink, &self->arena, last,
                                                                PAGE, &self->page, error);
    ks_arena_free(&previous);
    return status;
}

static enum ks_status next(struct ks_feed *feed, struct ks_arrival *arrival, enum ks_supply *supply,
                           struct ks_error *error)
{
    struct letter_feed *self = (struct letter_feed *)feed;
    if (self->taken == self->page.count)
        KS_TRY(turn_page(self, error));
    *supply = self->page.count ? KS_SUPPLY_ENTRY : KS_SUPPLY_END;
    if (!self->page.count)
        return KS_OK;
    struct ks_message *letter = &self->page.items[self->taken++];
    *arrival = (struct ks_arrival){.message = letter};
    return letter->only_coordinates ? ks_reread(&self->rereader, letter, error) : KS_OK;
}

static void close_feed(struct ks_feed *feed)
{
    struct letter_feed *self = (struct letter_feed *)feed;
    self->run->host->sink->close(self->sink);
    ks_rereader_close(&self->rereader);
    ks_arena_free(&self->arena);
    free(self);
}

enum ks_status ks_letter_feed_open(struct ks_run *run, struct ks_feed **feed,
                                   struct ks_error *error)
{
    const struct ks_sink_kind *kind = run->host->sink;
    struct letter_feed *self = ks_resize(NULL, sizeof *self);
    *self = (struct letter_feed){.feed = {.next = next, .close = close_feed},
                                 .run = run,
                                 .rereader = {.settings = run->settings, .group = run->group},
                                 .sink = kind->open(run->settings, run->group)};
    *feed = &self->feed;
    return kind->connect(self->sink, error);
}
