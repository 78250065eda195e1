/* The Tile38 sink: a SET command for each topic. */
#include <string.h>

#include "compiler/connect/variables.h"

static void import_server(struct importer *im)
{
    const char *host = variables_option(im, im->config, "tile38.host");
    const char *port = variables_option(im, im->config, "tile38.port");
    const char *url =
        ks_format(im->arena, "tile38://%s:%s", host ? host : "localhost", port ? port : "9851");
    draft_text(im->sink, "dialect", "tile38");
    draft_text(im->sink, "url", variables_address(im, "TILE38_URL", url, NULL));

    const struct entry *password = config_take(im->config, "tile38.password");
    if (password)
        draft_text(im->sink, "password", variables_secret(im, password, "TILE38_PASSWORD"));
}

static void collect_paths(struct importer *im, const char *set)
{
    struct ks_strings words = config_split(im->arena, set, " ,");
    ks_each(word, &words)
        if (config_after(*word, "event."))
            ks_push(im->arena, &im->paths, config_after(*word, "event."));
}

static void import_command(struct importer *im, struct config topics, const char *topic)
{
    struct draft *command = draft_map(draft_map(im->sink, "commands"), variables_escape(im, topic));
    const char *set = variables_escape(im, config_required(topics, topic));
    draft_text(command, "set", set);
    collect_paths(im, set);
    long seconds = config_count(config_within(topics, topic), "expire", -1);
    if (seconds >= 0)
        draft_text(command, "expire", ks_format(im->arena, "%lds", seconds));
}

static bool is_expiry(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && strcmp(dot, ".expire") == 0;
}

void import_tile38_sink(struct importer *im)
{
    variables_scope(im, im->config, CHOICES("tile38.host", "tile38.port", "tile38.password"));
    import_server(im);
    struct config topics = config_within(im->config, "tile38.topic");
    ks_each(topic, &im->topics)
        import_command(im, topics, *topic);
    struct entries rest = config_rest(topics);
    ks_each(entry, &rest)
        if (!im->topics.count && !is_expiry(config_name(topics, *entry)))
            import_command(im, topics, config_name(topics, *entry));
    draft_note(draft_map(im->sink, "commands"),
               "Differs: a value with spaces stays one argument, and `expire` applies to the id "
               "that was set, not to the record's key.");

    import_reads_key(im);
    im->skips_bad_data = config_choice(im->config, "behavior.on.error", CHOICES("fail", "log"));
    import_needless(im, im->config,
                    CHOICES("tile38.topic.", "flush.timeout.ms", "socket.", "request.queue.size",
                            "auto.reconnect.enabled"));
}
