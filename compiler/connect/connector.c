/* Finds the connector, runs the parts of the importer in order, and accounts for every option. */
#include <ctype.h>
#include <string.h>

#include "compiler/check/spec_read.h"
#include "compiler/connect/variables.h"
#include "compiler/spec/spec.h"
#include "compiler/transforms/transform.h"

struct connector {
    const char *class_name;
    const char *title;
    void (*translate)(struct importer *im);
    void (*expand)(struct importer *im); /* spells out what its own options stand for */
    bool always_deletes;                 /* on a tombstone, whatever its options say */

    /* All its options are known, so any other is one that it ignores. */
    bool is_fully_known;
};

/* Connect also takes a class without its package. The first that fits then wins. */
static const struct connector connectors[] = {
    {"io.confluent.connect.jdbc.JdbcSinkConnector", "Confluent's JDBC sink",
     .translate = import_confluent_sink, .is_fully_known = true},
    {"io.debezium.connector.jdbc.JdbcSinkConnector", "Debezium's JDBC sink",
     .translate = import_debezium_sink, .is_fully_known = true},
    {"io.aiven.connect.jdbc.JdbcSinkConnector", "Aiven's JDBC sink", .translate = import_aiven_sink,
     .is_fully_known = true},
    {"PostgresSink", "Confluent Cloud's PostgreSQL sink", .translate = import_confluent_sink,
     .expand = cloud_expand_postgres},
    {"MySqlSink", "Confluent Cloud's MySQL sink", .translate = import_confluent_sink,
     .expand = cloud_expand_mysql},
    {"no.norsktipping.kafka.connect.jdbc.jsonconnector.JdbcSinkConnector", "the event-store sink",
     .translate = import_event_store_sink},
    {"guru.bonacci.kafka.connect.tile38.Tile38SinkConnector", "the Tile38 sink",
     .translate = import_tile38_sink, .always_deletes = true},
};

static const struct connector *connector_called(const char *name)
{
    for (const struct connector *each = connectors; each < connectors + KS_COUNT(connectors);
         each++) {
        const char *dot = strrchr(each->class_name, '.');
        const char *rest = dot ? config_after(dot + 1, name) : NULL;
        if (strcmp(name, each->class_name) == 0 ||
            (rest && (!*rest || strcmp(rest, "Connector") == 0)))
            return each;
    }
    return NULL;
}

bool import_is_source(struct config config)
{
    const char *name = config_peek(config, "connector.class");
    bool subscribes = config_has(config, "topics") || config_has(config, "topics.regex");
    return *name && !strstr(name, "Sink") && (!subscribes || strstr(name, "Source"));
}

static const struct connector *find_connector(struct importer *im)
{
    const char *name = config_required(im->config, "connector.class");
    const struct connector *connector = connector_called(name);
    struct ks_strings known = {0};
    for (size_t i = 0; i < KS_COUNT(connectors); i++)
        ks_push(im->arena, &known, connectors[i].class_name);
    if (*name && !connector)
        diag_help(im->c, config_refuse_all(im->config, "connector.class", name), "these have:\n%s",
                  ks_join(im->arena, &known, "\n"));
    return connector;
}

void import_needless(struct importer *im, struct config config, const char *const *names)
{
    struct entries rest = config_rest(config);
    ks_each(entry, &rest) {
        (*entry)->is_taken = config_is_among(config_name(config, *entry), names);
        if ((*entry)->is_taken && config.table == im->config.table && !(*entry)->is_implied)
            ks_push(im->arena, &im->needless, (*entry)->name);
    }
}

void import_ignored(struct importer *im, struct config config, const char *const *except)
{
    struct entries rest = config_rest(config);
    ks_each(entry, &rest) {
        (*entry)->is_taken = !config_is_among(config_name(config, *entry), except);
        if (!(*entry)->is_taken || config.table != im->config.table)
            continue;
        const char *name = (*entry)->name, *meant = diag_near_miss(name, &config.table->wanted);
        ks_push(im->arena, &im->ignored,
                meant ? ks_format(im->arena, "%s (a slip for %s?)", name, meant) : name);
    }
}

void import_reads_key(struct importer *im)
{
    im->reads_key = im->reads_key || !im->replaces_key;
}

const char *import_fold(struct importer *im, const char *name, enum letter_case letters)
{
    char *folded = ks_strdup(im->arena, name);
    for (char *at = folded; letters != CASE_KEEP && *at; at++)
        *at = (char)(letters == CASE_LOWER ? tolower : toupper)((unsigned char)*at);
    return folded;
}

/* A config that was sent with PUT has its name in the URL alone. */
static void import_name(struct importer *im)
{
    const char *name = config_peek(im->config, "name");
    if (!*name || strstr(name, "${")) {
        const char *file = basename(im->config.table->file->source.path), *dot = strrchr(file, '.');
        name = dot && dot > file ? ks_strndup(im->arena, file, (size_t)(dot - file)) : file;
    }
    char *for_binary = ks_strdup(im->arena, variables_escape(im, name));
    for (char *slash; (slash = strchr(for_binary, '/'));)
        *slash = '-';
    draft_text(im->root, "name", for_binary);
}

static void add_sections(struct importer *im)
{
    im->untranslated = draft_list(im->root, "untranslated");
    im->source = draft_map(im->root, "source");
    im->routes = draft_list(im->root, "routes");
    im->transforms = draft_list(im->root, "transforms");
    im->sink = draft_map(im->root, "sink");
    im->errors = draft_map(im->root, "errors");
    im->runtime = draft_map(im->root, "runtime");
}

static void import_tasks(struct importer *im)
{
    long tasks = config_count(im->config, "tasks.max", 1);
    if (tasks > 1)
        draft_number(im->runtime, "workers", tasks);
    import_needless(im, im->config,
                    CHOICES("tasks.max.enforce", "config.action.reload", "config.providers",
                            "config.providers.", "connector.plugin.version", "header.converter",
                            "header.converter.", "admin.override.", "producer.override."));
}

/* What Connect hands to a consumer, a converter or a transform is not the connector's to ignore. */
static void settle_the_rest(struct importer *im, const struct connector *connector)
{
    if (connector->is_fully_known)
        import_ignored(im, im->config,
                       CHOICES("consumer.override.", "key.converter.", "value.converter.",
                               "transforms.", "csfle."));
    struct entries rest = config_rest(im->config);
    ks_each(entry, &rest) {
        const char *meant = diag_closest((*entry)->name, &im->config.table->wanted);
        struct diagnostic *d = config_refuse(im->config, (*entry)->name, "is not a known option");
        if (meant)
            diag_help(im->c, d, "did you mean \"%s\"?", meant);
        else
            d->help = "if it has no effect, remove it and import again; otherwise finish the spec "
                      "by hand";
    }
}

/* The spec is refused for as long as it lists any. */
static void list_untranslated(struct importer *im)
{
    struct ks_map seen = {0};
    ks_each(each, &im->c->diagnostics) {
        const struct diagnostic *diagnostic = *each;
        if (ks_map_find(&seen, diagnostic->message))
            continue;
        struct draft *item = draft_text(im->untranslated, NULL, diagnostic->message);
        ks_map_set(&seen, im->arena, diagnostic->message, item);
        if (diagnostic->help)
            draft_note(item, "Help: %s", diagnostic->help);
    }
}

static void write_comments(struct importer *im, const struct connector *connector)
{
    draft_note(im->root, "Imported from %s. Stop the connector before this runs.",
               connector->title);
    ks_each(note, &im->config.table->notes)
        draft_note(im->root, "%s", *note);
    struct draft *footer = draft_map(im->root, "footer");
    if (im->needless.count)
        draft_note(footer, "Of no use to kspec: %s.", ks_join(im->arena, &im->needless, ", "));
    if (im->ignored.count)
        draft_note(footer, "Ignored by Connect too: %s.", ks_join(im->arena, &im->ignored, ", "));
}

/* Connect takes some values, such as date patterns, that kspec refuses. */
static void read_back(struct importer *im)
{
    const char *yaml = draft_print(im->root);
    struct source *source = ks_new(im->arena, struct source);
    *source =
        (struct source){ks_format(im->arena, "<spec of %s>", draft_find(im->root, "name")->text),
                        yaml, strlen(yaml)};
    const struct spec *spec = spec_read(im->c, source);
    if (spec)
        transforms_read(im->c, spec->transforms);
}

bool import_connector(struct importer *im)
{
    const struct connector *connector = find_connector(im);
    if (!connector)
        return false;
    im->always_deletes = connector->always_deletes;
    import_name(im);
    add_sections(im);
    if (connector->expand)
        connector->expand(im);
    import_topics(im);
    import_transforms(im);
    connector->translate(im);
    if (im->skips_tombstones)
        draft_text(im->sink, "tombstones", "skip");
    import_converters(im);
    import_consumer(im);
    import_errors(im);
    import_tasks(im);
    settle_the_rest(im, connector);
    list_untranslated(im);
    write_comments(im, connector);
    if (!diag_error_count(im->c))
        read_back(im);
    return true;
}
