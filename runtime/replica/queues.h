/* What has been fetched from each partition, and waits for its turn. */
#pragma once

#include "runtime/changes/change.h"
#include "runtime/feeds/kafka_feed.h"
#include "runtime/offsets/partitions.h"
#include "runtime/replica/retake.h"

/* A table of the source. */
struct ks_source_table {
    struct ks_queued_topic *topic; /* NULL unless that is known, and being read */
    bool is_read;                  /* or will be, once its topic exists */
    bool is_known;                 /* otherwise its topic may have a name that kspec cannot guess */

    /* In the transaction at hand. */
    uint32_t awaited, given;
    bool has_head, has_next; /* at the head of a queue: some event of it, and its next */
};

struct ks_queued {
    struct ks_queued *next;
    struct ks_queue_block *block;
    const struct ks_packed *record; /* NULL for a step forward, and in the transaction topic */
    int64_t next_offset;
    int32_t leader_epoch;
    struct ks_change change;
    struct ks_source_table *table; /* of an event that an END counts */
};

struct ks_queue {
    struct ks_partition *partition;
    struct ks_queued_topic *topic;
    struct ks_queued *head, *tail;
    size_t bytes;
    bool is_paused;

    int64_t fetched;          /* the offset after its tail */
    int64_t end, earlier_end; /* of its log, at the last two times that they were measured */

    int64_t given; /* the offset after what has left it */
    int32_t leader_epoch;
    struct ks_progress progress;     /* of that */
    const struct ks_queued *skip_to; /* the events in front of it will come again */

    /* Its progress as of the last batch, and of the one under way. */
    struct ks_progress written, writing;
    int64_t writing_to; /* negative if that has none of its entries */
};

struct ks_queued_topic {
    const char *name;
    struct ks_queue *queues;
    size_t count;
    struct ks_change_reader reader;
    struct ks_progress progress; /* of all its queues */

    unsigned rank;    /* a snapshot takes the topics with the lowest first */
    bool is_held;     /* and this one not at all, for now */
    bool looks_ahead; /* its queues may grow further than others */
    bool has_member;  /* some head is of the transaction at hand */
    bool has_early;   /* some of its records are parked */
};

struct ks_queues {
    const struct ks_run *run;
    struct ks_kafka_feed *kafka;
    struct ks_change_format format;
    struct ks_registry *registry;
    struct ks_framing *framing;
    struct ks_retakes retakes;

    /* The rest is emptied by ks_queues_clear. */
    struct ks_queue *items; /* one for each of the feed's partitions, in their order */
    size_t count;
    KS_LIST(struct ks_queued_topic) topics;
    struct ks_queue *boundaries; /* the transaction topic's, or NULL */
    struct ks_map tables;        /* by hash */
    struct ks_arena arena;

    size_t bytes;
    struct ks_queue_block *spent; /* what left last may still be in use */
    struct ks_message message;    /* that, unpacked */
    int64_t measured_at;
    bool wants_measure;
};

struct ks_change_format ks_change_format_of(const struct ks_run *run);

void ks_queues_open(struct ks_queues *queues, const struct ks_run *run,
                    struct ks_kafka_feed *kafka);
void ks_queues_close(struct ks_queues *queues);

/* Makes an empty queue for each partition that the feed has just claimed. */
enum ks_status ks_queues_start(struct ks_queues *queues, struct ks_error *error);
void ks_queues_clear(struct ks_queues *queues);

/* The next arrival from Kafka, for a queue or to pass them by. */
enum ks_status ks_queues_receive(struct ks_queues *queues, struct ks_arrival *arrival,
                                 enum ks_supply *supply, struct ks_error *error);

/* Takes in some of what has arrived, and sets *has_news if anything has changed. */
enum ks_status ks_queues_fetch(struct ks_queues *queues, bool *has_news, struct ks_error *error);

/* The head stays valid until the next call of this. */
void ks_queues_pop(struct ks_queues *queues, struct ks_queue *queue);

struct ks_queue *ks_queues_of(struct ks_queues *queues, const struct ks_partition *partition);
struct ks_source_table *ks_queues_table(struct ks_queues *queues, uint64_t hash);
struct ks_queued_topic *ks_queues_topic(struct ks_queues *queues, const char *name);

/* Does each partition show its first record that was produced before this queue's head, if it has
 * any? If not, that will come true by fetching. */
bool ks_queues_have_caught_up(struct ks_queues *queues, const struct ks_queue *queue);

/* The same for what had been produced a moment ago. */
bool ks_queues_are_up_to_date(struct ks_queues *queues);
