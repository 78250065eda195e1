#include "runtime/letters/letter_opener.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/letters/letter_topic.h"

enum {
    LONGEST_IDENTITY = 320 /* a topic's name and three numbers */
};

struct place {
    int32_t partition;
    int64_t offset;
};

void ks_letter_opener_init(struct ks_letter_opener *opener, const struct ks_run *run)
{
    *opener = (struct ks_letter_opener){
        .run = run, .rereader = {.settings = run->settings, .group = run->group}};
}

void ks_letter_opener_close(struct ks_letter_opener *opener)
{
    ks_rereader_close(&opener->rereader);
    ks_arena_free(&opener->arena);
}

/* The consumer ends each header's value with a NUL. */
static const char *header_text(const struct ks_message *letter, const char *name)
{
    const struct ks_header *header = ks_message_header(letter, name, strlen(name));
    return header && !header->value.null ? (const char *)header->value.p : NULL;
}

/* Letters that Connect left behind go by their topic alone. */
static bool has_other_sender(const struct ks_message *letter, const struct ks_run *run)
{
    const char *tool = header_text(letter, KS_LETTER_HEADER "class.name");
    const char *name = header_text(letter, KS_LETTER_HEADER "connector.name");
    return tool && name && strcmp(tool, KS_LETTER_SENDER) == 0 &&
           strcmp(name, run->host->program->name) != 0;
}

/* The record takes over the letter's list of headers. */
static bool unwrap(const struct ks_message *letter, struct ks_message *record)
{
    const char *topic = header_text(letter, KS_LETTER_HEADER "topic");
    const char *partition = header_text(letter, KS_LETTER_HEADER "partition");
    const char *offset = header_text(letter, KS_LETTER_HEADER "offset");
    const char *timestamp = header_text(letter, KS_LETTER_HEADER "timestamp");
    const char *keep = header_text(letter, KS_LETTER_HEADER "keep");
    if (!topic || !partition || !offset) {
        ks_log(KS_WARN,
               "passing over topic %s, partition %d, offset %" PRId64 ": no " KS_LETTER_HEADER
               "* headers say where it came from",
               letter->topic, letter->partition, letter->offset);
        return false;
    }

    *record = *letter;
    record->topic = topic;
    record->partition = (int32_t)strtol(partition, NULL, 10);
    record->offset = strtol(offset, NULL, 10);
    record->only_coordinates = keep && strcmp(keep, "coordinates") == 0;
    record->letter_stage = header_text(letter, KS_LETTER_HEADER "stage");
    record->letter_error = header_text(letter, KS_LETTER_HEADER "exception.message");
    if (timestamp) /* other letters bear their record's time themselves */
        ks_message_stamp(record, strtol(timestamp, NULL, 10));

    record->headers.count = 0;
    ks_each(header, &letter->headers)
        if (strncmp(header->name, KS_LETTER_HEADER, strlen(KS_LETTER_HEADER)) != 0)
            record->headers.items[record->headers.count++] = *header;
    return true;
}

/* A crash between sending a letter and committing its batch sends it again. After an outage the
 * replay reads the same letter again, which is no repeat. */
static bool repeats(struct ks_letter_opener *opener, struct place here)
{
    const struct ks_message *record = &opener->record;
    char identity[LONGEST_IDENTITY];
    snprintf(identity, sizeof identity, "%s %d %" PRId64 " %" PRId64, record->topic,
             record->partition, record->offset, record->timestamp.i);
    const struct place *first = ks_map_find(&opener->first_letters, identity);
    if (!first)
        ks_map_set(&opener->first_letters, &opener->arena, identity,
                   ks_copy(&opener->arena, &here, sizeof here));
    return first && (first->partition != here.partition || first->offset != here.offset);
}

bool ks_letter_origin(const struct ks_run *run, const struct ks_message *letter,
                      struct ks_message *record)
{
    return !has_other_sender(letter, run) && unwrap(letter, record) &&
           ks_topics_match(&run->topics, record->topic);
}

enum ks_letter_kind ks_letter_unwrap(struct ks_letter_opener *opener,
                                     const struct ks_message *letter)
{
    if (!ks_letter_origin(opener->run, letter, &opener->record))
        return KS_LETTER_FOREIGN;
    return repeats(opener, (struct place){letter->partition, letter->offset}) ? KS_LETTER_REPEAT
                                                                              : KS_LETTER_DUE;
}

enum ks_status ks_letter_open(struct ks_letter_opener *opener, const struct ks_message **message,
                              struct ks_error *error)
{
    struct ks_message *record = &opener->record;
    bool is_due = ks_letter_unwrap(opener, *message) == KS_LETTER_DUE;
    *message = is_due ? record : NULL;
    return is_due && record->only_coordinates ? ks_reread(&opener->rereader, record, error) : KS_OK;
}
