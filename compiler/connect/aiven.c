/* Aiven's JDBC sink: an early fork of Confluent's, with its own ways to name tables. */
#include <string.h>

#include "compiler/connect/connection.h"
#include "compiler/connect/jdbc.h"
#include "compiler/connect/tables.h"
#include "compiler/connect/variables.h"

#define MAPPING "topics.to.tables.mapping"
#define FORMAT "table.name.format"

/* The mapping has the topics as the routers left them, and a route has them as they came. */
static void import_mapping(struct importer *im)
{
    struct ks_strings pairs = variables_escape_all(im, config_list(im->config, MAPPING));
    struct ks_strings topics = {0}, tables = {0};
    import_needless(im, im->config, CHOICES(FORMAT, "table.name.normalize"));
    if (im->routes_topics && !im->topics.count) {
        config_refuse(im->config, MAPPING, "is for topics that a router has renamed")->help =
            "add a route with `topic` and `table` for each topic that is read";
        return;
    }
    ks_each(pair, &pairs) {
        struct ks_strings halves = config_split(im->arena, *pair, ":");
        if (halves.count != 2) {
            config_refuse(im->config, MAPPING, "is not a list of pairs")->help =
                "write it as topic:table,topic:table";
            return;
        }
        for (size_t i = 0; i < (im->topics.count ? im->topics.count : 1); i++) {
            if (im->topics.count && strcmp(im->topics.items[i], halves.items[0]) != 0)
                continue;
            ks_push(im->arena, &topics,
                    im->topics.count ? im->subscribed.items[i] : halves.items[0]);
            ks_push(im->arena, &tables, halves.items[1]);
        }
    }
    if (!topics.count || topics.count < im->topics.count)
        config_refuse(im->config, MAPPING, "lacks one of the topics")->help =
            "Connect fails on that too; list each topic, and import again";
    tables_route(im, MAPPING, topics, tables);
}

static void import_table(struct importer *im)
{
    if (config_has(im->config, MAPPING))
        import_mapping(im);
    else if (config_flag(im->config, "table.name.normalize", false))
        tables_normalise(im, FORMAT);
    else
        tables_split_at_dots(im, FORMAT);
}

void import_aiven_sink(struct importer *im)
{
    static const char *const modes[] = {"insert", "upsert", "update", "insert"};
    struct config config = im->config;
    im->needs_schema = true;
    enum letter_case unquoted = connection_import(im, "connection.user", false);
    import_table(im);
    if (!config_flag(config, "sql.quote.identifiers", true))
        jdbc_set_identifiers(im, unquoted);
    int mode = config_choice(config, "insert.mode", CHOICES("insert", "upsert", "update", "multi"));
    draft_text(im->sink, "mode", modes[mode]);
    jdbc_import_columns(im);
    jdbc_import_ddl(im);
    jdbc_import_zone(im, true);
    jdbc_note_differences(im, true);
    import_needless(im, config, CHOICES("batch.size", "max.retries", "retry.backoff.ms"));
}
