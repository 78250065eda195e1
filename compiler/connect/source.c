/* The options that every sink connector has: what it reads, and what a bad record does. */
#include <string.h>

#include "compiler/connect/variables.h"

static void import_brokers(struct importer *im)
{
    const char *own = variables_option(im, im->config, "consumer.override.bootstrap.servers");
    const char *consumers = variables_option(im, im->worker, "consumer.bootstrap.servers");
    const char *brokers = own ? own : consumers;
    if (!brokers)
        brokers = variables_option(im, im->worker, "bootstrap.servers");
    draft_text(im->source, "brokers",
               variables_address(im, "KAFKA_BROKERS", brokers,
                                 im->id ? "the cluster's bootstrap server"
                                        : "the worker's bootstrap.servers"));
}

static void import_group(struct importer *im)
{
    const char *group = variables_option(im, im->config, "consumer.override.group.id");
    const char *shared = variables_option(im, im->worker, "consumer.group.id");
    const char *name = variables_option(im, im->config, "name");
    if (!group)
        group = shared;
    /* A guess would be a group without offsets, which writes every record again. */
    if (!group && !name && !im->id)
        name = variables_own(im, "CONNECTOR_NAME", "the connector's name, which its config lacks");
    if (!group)
        group = ks_format(im->arena, "connect-%s", im->id ? im->id : name);
    draft_note(draft_text(im->source, "group", group),
               "The connector's own group, so kspec goes on from its offsets.");
}

void import_topics(struct importer *im)
{
    variables_scope(im, im->worker, CHOICES("bootstrap.servers"));
    import_brokers(im);
    const char *pattern = variables_option(im, im->config, "topics.regex");
    if (pattern)
        draft_text(im->source, "topics_regex", pattern);

    const char *listed = variables_option(im, im->config, "topics");
    if (listed) {
        struct ks_strings topics = config_split(im->arena, listed, ",");
        draft_texts(im->source, "topics", &topics);
        if (!strstr(listed, "${")) {
            im->topics = topics;
            im->subscribed = config_split(im->arena, listed, ",");
        }
    } else if (!pattern) {
        config_required(im->config, "topics");
    }
    import_group(im);
}

void import_errors(struct importer *im)
{
    static const char queue[] = "errors.deadletterqueue.topic.name";
    bool tolerates = config_choice(im->config, "errors.tolerance", CHOICES("none", "all"));
    const char *topic = tolerates ? variables_option(im, im->config, queue) : NULL;
    if (tolerates || im->skips_bad_data)
        draft_note(draft_text(im->errors, "action", topic ? "dead_letter" : "skip"),
                   "Differs: 1000 bad records in a row (max_consecutive) stop kspec, and so does a "
                   "schema that does not fit (incompatible_schema).");
    if (topic)
        draft_text(im->errors, "topic", topic);
    import_needless(im, im->config,
                    CHOICES("errors.log.", "errors.retry.", "errors.deadletterqueue."));
}
