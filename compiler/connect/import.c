/* Finds the connector, runs the parts of the importer in order, and accounts for every option. */
#include "compiler/connect/import.h"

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
    bool always_deletes; /* on a tombstone, whatever its options say */
};

/* Connect also takes a class without its package. The first that fits then wins. */
static const struct connector connectors[] = {
    {"io.confluent.connect.jdbc.JdbcSinkConnector", "Confluent's JDBC sink",
     .translate = import_confluent_sink},
    {"io.debezium.connector.jdbc.JdbcSinkConnector", "Debezium's JDBC sink",
     .translate = import_debezium_sink},
    {"no.norsktipping.kafka.connect.jdbc.jsonconnector.JdbcSinkConnector", "the event-store sink",
     .translate = import_event_store_sink},
    {"guru.bonacci.kafka.connect.tile38.Tile38SinkConnector", "the Tile38 sink",
     .translate = import_tile38_sink, .always_deletes = true},
};

static bool is_called(struct importer *im, const struct connector *connector, const char *name)
{
    const char *simple = strrchr(connector->class_name, '.') + 1;
    return strcmp(name, connector->class_name) == 0 || strcmp(name, simple) == 0 ||
           strcmp(ks_format(im->arena, "%sConnector", name), simple) == 0;
}

static const struct connector *find_connector(struct importer *im)
{
    const char *name = config_required(im->config, "connector.class");
    struct ks_strings known = {0};
    for (size_t i = 0; i < KS_COUNT(connectors); i++) {
        if (is_called(im, &connectors[i], name))
            return &connectors[i];
        ks_push(im->arena, &known, connectors[i].class_name);
    }
    if (*name)
        diag_help(im->c, config_refuse_all(im->config, "connector.class", name), "these have:\n%s",
                  ks_join(im->arena, &known, "\n"));
    return NULL;
}

void import_needless(struct importer *im, struct config config, const char *const *names)
{
    struct entries rest = config_rest(config);
    ks_each(entry, &rest) {
        for (const char *const *name = names; *name && !(*entry)->is_taken; name++) {
            const char *after = config_after(config_name(config, *entry), *name);
            (*entry)->is_taken = after && (!*after || after[-1] == '.');
        }
        if ((*entry)->is_taken && config.file == im->config.file)
            ks_push(im->arena, &im->needless, (*entry)->name);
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
static const char *import_name(struct importer *im)
{
    const char *file = basename(im->config.file->source.path);
    const char *dot = strrchr(file, '.');
    const char *name = config_text(im->config, "name",
                                   dot ? ks_strndup(im->arena, file, (size_t)(dot - file)) : file);

    char *for_binary = ks_strdup(im->arena, variables_escape(im, name));
    for (char *slash; (slash = strchr(for_binary, '/'));)
        *slash = '-';
    draft_text(im->root, "name", for_binary);
    return name;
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

static void refuse_the_rest(struct importer *im)
{
    struct entries rest = config_rest(im->config);
    ks_each(entry, &rest) {
        const char *meant = diag_closest((*entry)->name, &im->config.file->wanted);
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

static void write_heading(struct importer *im, const struct connector *connector)
{
    draft_note(im->root, "Imported from %s. Stop the connector before this runs.",
               connector->title);
    ks_each(variable, &im->variables)
        draft_note(im->root, "Set %s: %s.", variable->name, variable->meaning);
    if (im->needless.count)
        draft_note(draft_map(im->root, "needless"), "Of no use to kspec: %s.",
                   ks_join(im->arena, &im->needless, ", "));
}

/* Connect takes some values, such as date patterns, that kspec refuses. */
static void read_back(struct importer *im, const char *yaml)
{
    struct source *source = ks_new(im->arena, struct source);
    *source = (struct source){"<imported spec>", yaml, strlen(yaml)};
    const struct spec *spec = spec_read(im->c, source);
    if (spec)
        transforms_read(im->c, spec->transforms);
}

static const char *translate(struct importer *im)
{
    const struct connector *connector = find_connector(im);
    if (!connector)
        return NULL;
    const char *name = import_name(im);
    im->always_deletes = connector->always_deletes;
    add_sections(im);
    import_topics(im, name);
    import_transforms(im);
    connector->translate(im);
    if (im->skips_tombstones)
        draft_text(im->sink, "tombstones", "skip");
    import_converters(im);
    import_consumer(im);
    import_errors(im);
    import_tasks(im);
    refuse_the_rest(im);
    list_untranslated(im);
    write_heading(im, connector);

    const char *yaml = draft_print(im->root);
    if (!diag_error_count(im->c))
        read_back(im, yaml);
    return yaml;
}

const char *connect_import(struct compilation *c, const struct source *connector,
                           const struct source *worker)
{
    struct importer im = {.c = c,
                          .arena = &c->arena,
                          .config = config_read(c, connector),
                          .worker = config_read(c, worker),
                          .root = draft_new(&c->arena)};
    bool is_readable = !im.config.file->is_malformed && !im.worker.file->is_malformed;
    const char *yaml = is_readable ? translate(&im) : NULL;
    config_hide_secrets(im.config);
    config_hide_secrets(im.worker);
    return yaml;
}
