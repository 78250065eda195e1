/* From a table, the chosen letters are deleted in one transaction, which fails if a replay has
 * taken one meanwhile.
 *
 * A topic cannot lose single messages, but only those past the offsets of the replay's group wait.
 * So those offsets are moved past the chosen letters. If that would pass letters which are to stay,
 * all that stay in the partition are first sent to its end again, in their order, as a replay sends
 * those that are still bad. A crash in between leaves repeats, which a replay skips.
 *
 * A replay that started in between would write the letters, and the next one their copies. So the
 * discard joins the group, and answers no rebalance until it leaves: a replay has to wait. */
#include "runtime/triage/discard.h"

#include <poll.h>

#include "runtime/base/clock.h"
#include "runtime/letters/letter_topic.h"
#include "runtime/offsets/claim.h"

enum {
    JOIN_MILLIS = 30000,
    JOIN_WAIT = 5,
};

/* What becomes of one partition's letters. */
struct ks_sifting {
    KS_LIST(int64_t) kept; /* their offsets, in order */
    size_t forwarded;
    bool loses_some, is_rewritten;
};

struct forwarding {
    struct ks_discard *discard;
    struct ks_letter_topic topic;
};

void ks_discard_note(struct ks_discard *discard, const struct ks_letter *letter, bool is_chosen)
{
    struct ks_arena *arena = &discard->arena;
    const struct ks_message *record = letter->record;
    if (!letter->message) {
        if (!is_chosen)
            return;
        struct ks_message *row = ks_new(arena, struct ks_message);
        *row = (struct ks_message){.topic = ks_strdup(arena, record->topic),
                                   .partition = record->partition,
                                   .letter = record->letter};
        ks_push(arena, &discard->rows, row);
        return;
    }
    if (!discard->partitions)
        discard->partitions =
            ks_new_array(arena, struct ks_sifting, discard->waiting->partitions.count);
    struct ks_sifting *sifting = &discard->partitions[letter->message->partition];
    if (record && !is_chosen) {
        ks_push(arena, &sifting->kept, letter->message->offset);
        return;
    }
    /* A repeat goes too, or it would take the place of the letter that it repeats. */
    sifting->loses_some = true;
    sifting->is_rewritten = sifting->kept.count > 0;
}

static enum ks_status settle(struct ks_batch *batch, struct ks_error *error)
{
    (void)batch, (void)error;
    return KS_OK;
}

static enum ks_status write_batch(const struct ks_discard *discard, struct ks_batch *batch,
                                  struct ks_error *error)
{
    batch->settle = settle;
    return discard->waiting->run->host->sink->write(discard->waiting->sink, batch, error);
}

static enum ks_status delete_rows(struct ks_discard *discard, struct ks_error *error)
{
    struct ks_batch batch = {.replayed = {discard->rows.items, discard->rows.count}};
    enum ks_status status = write_batch(discard, &batch, error);
    if (status != KS_FENCED)
        return status;
    return ks_fail(error, KS_FAULT,
                   "some of these letters have just been replayed or discarded, so none was "
                   "discarded now; list them again");
}

static enum ks_status forward_letter(void *context, const struct ks_letter *letter,
                                     struct ks_error *error)
{
    struct forwarding *f = context;
    struct ks_sifting *sifting = &f->discard->partitions[letter->message->partition];
    if (!sifting->is_rewritten || sifting->forwarded == sifting->kept.count ||
        sifting->kept.items[sifting->forwarded] != letter->message->offset)
        return KS_OK;
    sifting->forwarded++;
    return ks_letter_topic_forward(&f->topic, letter->message, error);
}

static enum ks_status forward_kept(struct ks_discard *discard, struct ks_error *error)
{
    bool is_needed = false;
    for (size_t i = 0; i < discard->waiting->partitions.count; i++)
        is_needed |= discard->partitions[i].is_rewritten;
    if (!is_needed)
        return KS_OK;

    struct forwarding f = {.discard = discard};
    enum ks_status status = ks_letter_topic_open(&f.topic, discard->waiting->run, 0, error);
    if (status == KS_OK)
        status = ks_waiting_visit(discard->waiting, forward_letter, &f, error);
    if (status == KS_OK)
        status = ks_letter_topic_flush(&f.topic, error);
    ks_kafka_close(&f.topic.kafka);
    for (size_t i = 0; i < discard->waiting->partitions.count && status == KS_OK; i++) {
        const struct ks_sifting *sifting = &discard->partitions[i];
        if (sifting->is_rewritten && sifting->forwarded < sifting->kept.count)
            return ks_fail(error, KS_FAULT,
                           "topic %s has lost letters since they were listed, so none was "
                           "discarded; list them again",
                           discard->waiting->run->errors.topic);
    }
    return status;
}

/* Fences any replay, and is KS_FENCED if one is running, or has run since the letters were read. */
static enum ks_status claim(struct ks_discard *discard, struct ks_kafka *kafka,
                            struct ks_partitions *now, struct ks_error *error)
{
    struct ks_waiting *waiting = discard->waiting;
    KS_TRY(ks_partitions_read(now, waiting->run, kafka, waiting->sink, error));
    if (now->count < waiting->partitions.count)
        return KS_FENCED;
    for (size_t i = 0; i < waiting->partitions.count; i++)
        now->items[i].owned = discard->partitions[i].loses_some;
    KS_TRY(ks_claim(waiting->run, kafka, waiting->sink, now, &(struct ks_partitions){0}, error));
    ks_each(partition, now)
        if (partition->owned &&
            partition->position.offset >
                waiting->partitions.items[partition - now->items].position.offset)
            return KS_FENCED;
    return ks_claim_commit(waiting->run, kafka, now, error);
}

/* KS_FENCED unless the group offers it every partition. */
static enum ks_status join(const struct ks_waiting *waiting, struct ks_consumer *member,
                           struct ks_error *error)
{
    const struct ks_run *run = waiting->run;
    KS_TRY(ks_consumer_open(member, run->settings, run->group, -1, error));
    KS_TRY(ks_consumer_subscribe(member, &waiting->partitions.topics, error));
    for (int64_t start = ks_now_millis(); ks_now_millis() - start < JOIN_MILLIS;) {
        KS_TRY(ks_consumer_attend(member, error));
        if (member->is_offered && member->changing->cnt)
            return (size_t)member->changing->cnt < waiting->partitions.count ? KS_FENCED : KS_OK;
        if (member->rebalance == KS_ASSIGNING) /* the offer of nothing may precede the real one */
            KS_TRY(ks_consumer_start(member, &(rd_kafka_topic_partition_list_t){0}, error));
        else if (member->rebalance == KS_REVOKING)
            ks_consumer_release(member);
        poll(NULL, 0, JOIN_WAIT);
    }
    return KS_FENCED;
}

static enum ks_status advance(struct ks_discard *discard, struct ks_kafka *kafka,
                              struct ks_partitions *now, struct ks_error *error)
{
    struct ks_waiting *waiting = discard->waiting;
    struct ks_batch batch = {0};
    for (size_t i = 0; i < waiting->partitions.count; i++) {
        const struct ks_sifting *sifting = &discard->partitions[i];
        struct ks_position *position = &now->items[i].position;
        if (!sifting->loses_some)
            continue;
        int64_t to = sifting->kept.count && !sifting->is_rewritten
                         ? sifting->kept.items[0]
                         : waiting->partitions.items[i].log_end;
        ks_push(&discard->arena, &batch.advances,
                {position->topic, position->topic_id, position->partition, position->owner_epoch,
                 position->offset, to, .leader_epoch = -1,
                 .note = ks_note_print(&discard->arena, &now->items[i].note)});
        position->offset = to;
        position->leader_epoch = -1;
    }
    if (!waiting->run->stores_offsets)
        return ks_claim_commit(waiting->run, kafka, now, error);
    KS_TRY(write_batch(discard, &batch, error));

    /* The group's offsets are then only a copy, which the next replay brings up to date. */
    if (ks_claim_commit(waiting->run, kafka, now, error) != KS_OK)
        ks_log(KS_WARN, "%s", error->text);
    return KS_OK;
}

static enum ks_status pass_messages(struct ks_discard *discard, struct ks_error *error)
{
    struct ks_partitions now;
    struct ks_consumer member = {0};
    /* From outside first, since joining would take a running replay's partitions away. */
    enum ks_status status = claim(discard, &discard->waiting->consumer.kafka, &now, error);
    if (status == KS_OK)
        status = join(discard->waiting, &member, error);
    if (status == KS_OK) {
        ks_partitions_free(&now);
        status = claim(discard, &member.kafka, &now, error);
    }
    if (status == KS_OK)
        status = forward_kept(discard, error);
    if (status == KS_OK)
        status = advance(discard, &member.kafka, &now, error);
    ks_partitions_free(&now);
    ks_consumer_close(&member);
    if (status != KS_FENCED)
        return status;
    return ks_fail(error, KS_FAULT,
                   "a replay is at work in group %s, so no letter was discarded; list them again "
                   "once it has ended",
                   discard->waiting->run->group);
}

enum ks_status ks_discard_finish(struct ks_discard *discard, struct ks_error *error)
{
    if (discard->partitions)
        return pass_messages(discard, error);
    return discard->rows.count ? delete_rows(discard, error) : KS_OK;
}
