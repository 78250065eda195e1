/* Addresses are written as variables, never as their values, since a URL may hold a password. A
 * login comes from a base, which the new spec then extends as well. */
#include "compiler/init/setup.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/driver/extends.h"
#include "compiler/spec/bases.h"
#include "compiler/targets/targets.h"
#include "compiler/targets/tool.h"

static struct ks_arena *arena_of(struct setup *setup)
{
    return &setup->own.c.arena;
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool refuse_path(struct setup *setup, const char *doing, const char *path)
{
    return job_ok(&setup->own, ks_fail(&setup->own.error, KS_FAULT, "cannot %s %s: %s", doing, path,
                                       strerror(errno)));
}

/* The real path of the folder that a file is in, with a closing slash; or NULL. */
static const char *real_folder_of(struct ks_arena *arena, const char *path)
{
    char *real = realpath(ks_format(arena, "%.*s.", (int)(basename(path) - path), path), NULL);
    const char *folder = real ? ks_format(arena, "%s%s", real, real[1] ? "/" : "") : NULL;
    free(real);
    return folder;
}

static const char *way_between(struct ks_arena *arena, const char *from, const char *to)
{
    size_t shared = 0;
    for (size_t i = 0; from[i] && from[i] == to[i]; i++)
        shared = from[i] == '/' ? i + 1 : shared;
    const char *way = to + shared;
    for (from += shared; (from = strchr(from, '/')); from++)
        way = ks_format(arena, "../%s", way);
    return way;
}

static bool name_bases(struct setup *setup)
{
    struct ks_arena *arena = arena_of(setup);
    const char *home = real_folder_of(arena, setup->path);
    if (!home)
        return refuse_path(setup, "write", setup->path);
    ks_each(path, &setup->extends) {
        if (!job_read(&setup->own, *path))
            return false;
        const char *folder = real_folder_of(arena, *path);
        if (!folder)
            return refuse_path(setup, "read", *path);
        ks_push(arena, &setup->base_names,
                **path == '/'
                    ? *path
                    : ks_format(arena, "%s%s", way_between(arena, home, folder), basename(*path)));
    }
    return true;
}

static struct draft *draft_of_bases(struct setup *setup)
{
    struct draft *spec = draft_new(arena_of(setup));
    if (setup->base_names.count == 1)
        draft_text(spec, "extends", setup->base_names.items[0]);
    else if (setup->base_names.count)
        draft_texts(spec, "extends", &setup->base_names);
    return spec;
}

static const struct source *as_file(struct setup *setup, const struct draft *spec)
{
    const char *text = draft_print(spec);
    return ks_copy(arena_of(setup), &(struct source){setup->path, text, strlen(text)},
                   sizeof(struct source));
}

static bool read_bases(struct setup *setup)
{
    struct compilation *c = &setup->own.c;
    if (!setup->base_names.count)
        return true;
    const struct source *file = as_file(setup, draft_of_bases(setup));
    setup->inherited = extends_read(c, file) ? bases_merge(c, file) : NULL;
    return setup->inherited;
}

const struct node *setup_inherited(const struct setup *setup, const char *path)
{
    const struct node *node = setup->inherited;
    for (size_t size; node && *path; path += size + (path[size] == '.')) {
        size = strcspn(path, ".");
        const struct node *parent = node;
        node = NULL;
        ks_each(pair, &parent->pairs)
            if (pair->key->size == size && memcmp(pair->key->text, path, size) == 0)
                node = pair->value;
    }
    return node && node->kind != NODE_NULL ? node : NULL;
}

static const char *url_mistake(const struct target *target, const char *url)
{
    const struct target_tool *tool = tool_of(target);
    return tool->url_mistake ? tool->url_mistake(url) : NULL;
}

static const struct target *target_taking(const char *url)
{
    for (const struct target *const *target = all_targets; *target; target++)
        if ((*target)->has_tables && tool_of(*target)->url_mistake && !url_mistake(*target, url))
            return *target;
    return NULL;
}

/* As in sqlite:///shop.db or jdbc:postgresql://db/shop, which are no URLs that those take. */
static const struct target *target_in_scheme(struct ks_arena *arena, const char *url)
{
    const char *scheme = ks_strndup(arena, url, strcspn(url, "/=@"));
    for (const struct target *const *target = all_targets; *target; target++)
        if (tool_of(*target)->url_mistake && strcasestr(scheme, (*target)->name))
            return *target;
    return NULL;
}

static bool refuse_url(struct setup *setup, const char *why)
{
    return job_ok(&setup->own, ks_fail(&setup->own.error, KS_FAULT, "DATABASE_URL %s", why));
}

static bool choose_database(struct setup *setup)
{
    struct ks_arena *arena = arena_of(setup);
    const struct node *dialect = setup_inherited(setup, "sink.dialect");
    if (!setup->target && dialect && dialect->kind == NODE_SCALAR)
        for (const struct target *const *target = all_targets; *target; target++)
            if (strcasecmp((*target)->name, dialect->text) == 0)
                setup->target = *target;
    if (setup->target && setup_inherited(setup, "sink.url"))
        return true;

    const char *url = variable("DATABASE_URL"), *file = ks_format(arena, "%s.db", setup->topic);
    setup->url = setup_inherited(setup, "sink.url") ? NULL : "${DATABASE_URL}";
    if (!url && setup->url && (!setup->target || setup->target == target_taking(file)))
        setup->url = ks_format(arena, "${DATABASE_URL:-%s}", file);
    if (!setup->target)
        setup->target = target_taking(url ? url : file);
    if (!setup->target)
        setup->target = target_in_scheme(arena, url);
    if (!setup->target)
        return refuse_url(setup, "does not say which database it is for: name that with --dialect");
    const char *mistake = url ? url_mistake(setup->target, url) : NULL;
    return !mistake || refuse_url(setup, mistake);
}

bool setup_begin(struct setup *setup)
{
    if (!name_bases(setup) || !read_bases(setup) || !choose_database(setup))
        return false;
    return setup->target->has_tables ||
           job_ok(&setup->own, ks_fail(&setup->own.error, KS_FAULT,
                                       "init writes specs for tables, and the dialect %s has none",
                                       setup->target->name));
}

static bool is_glue(const char *framing)
{
    return strcmp(framing, "glue") == 0;
}

bool setup_has_registry(const struct setup *setup, const char *framing)
{
    return is_glue(framing) || setup_inherited(setup, "source.registry") ||
           variable("SCHEMA_REGISTRY_URL");
}

static void add_registry(struct setup *setup, struct draft *source, const char *framing)
{
    if (is_glue(framing) && !setup_inherited(setup, "source.glue"))
        draft_text(source, "glue", "${GLUE_REGISTRY:-default-registry}");
    else if (!is_glue(framing) && !setup_inherited(setup, "source.registry"))
        draft_text(source, "registry", "${SCHEMA_REGISTRY_URL}");
}

static void draft_null(struct draft *parent, const char *key)
{
    draft_true(parent, key)->text = "null";
}

/* A base may serve topics of another framing, whose options would be errors here. */
static void drop_other_registries(struct setup *setup, struct draft *source, const char *framing)
{
    static const char *const of_apicurio[] = {"group", "id_type", "id.type"};
    const struct node *registry = setup_inherited(setup, "source.registry");
    if (!is_glue(framing) && setup_inherited(setup, "source.glue"))
        draft_null(source, "glue");
    for (size_t i = 0; i < KS_COUNT(of_apicurio); i++)
        if (strcmp(framing, "apicurio") != 0 && node_get(registry, of_apicurio[i]))
            draft_null(draft_map(source, "registry"), of_apicurio[i]);
}

struct draft *setup_part_options(struct setup *setup, struct draft *spec,
                                 const struct part_findings *part)
{
    const char *name = part->is_key ? "key" : "value";
    struct draft *options = draft_find(draft_find(spec, "source"), name);
    if (options->kind == DRAFT_MAP)
        return options;
    draft_text(options, "format", options->text);
    options->kind = DRAFT_MAP;
    options->text = NULL;

    /* A mapping merges with a base's, whose options were meant for other topics. */
    const struct node *inherited = node_get(setup_inherited(setup, "source"), name);
    if (inherited)
        ks_each(pair, &inherited->pairs)
            if (strcmp(pair->key->text, "format") != 0)
                draft_null(options, pair->key->text);
    return options;
}

static void add_part(struct setup *setup, struct draft *spec, const struct part_findings *part)
{
    struct draft *source = draft_find(spec, "source");
    const char *name = part->is_key ? "key" : "value";
    if (!part->format && part->is_key && !setup_inherited(setup, "source.key"))
        return;
    draft_text(source, name, part->format ? part->format : "bytes");
    if (part->framing && strcmp(part->framing, "confluent") != 0)
        draft_text(setup_part_options(setup, spec, part), "framing", part->framing);
    if (part->strategy)
        draft_text(setup_part_options(setup, spec, part), "strategy", part->strategy);
    if (part->window)
        draft_text(setup_part_options(setup, spec, part), "window",
                   part->window == KS_WINDOW_TIME ? "time" : "session");
}

struct draft *setup_draft(struct setup *setup, const struct part_findings *key,
                          const struct part_findings *value)
{
    struct draft *spec = draft_of_bases(setup), *source = draft_map(spec, "source");
    if (!setup_inherited(setup, "source.brokers"))
        draft_text(source, "brokers", "${KAFKA_BROKERS}");
    const char *framing = value->framing ? value->framing : key->framing;
    if (framing)
        add_registry(setup, source, framing);
    drop_other_registries(setup, source, framing ? framing : "");
    draft_text(draft_list(source, "topics"), NULL, setup->topic);
    if (setup_inherited(setup, "source.topics_regex"))
        draft_null(source, "topics_regex");
    add_part(setup, spec, key);
    add_part(setup, spec, value);

    draft_list(spec, "routes");
    draft_list(spec, "transforms");
    struct draft *sink = draft_map(spec, "sink");
    const struct node *dialect = setup_inherited(setup, "sink.dialect");
    if (!dialect || !dialect->text || strcasecmp(dialect->text, setup->target->name) != 0)
        draft_text(sink, "dialect", setup->target->name);
    if (setup->url)
        draft_text(sink, "url", setup->url);
    return spec;
}

struct job setup_job(struct setup *setup, const struct draft *spec)
{
    return (struct job){.path = setup->path, .file = as_file(setup, spec)};
}

/* What a base says of rows may not suit a topic that is read as bytes. */
struct job setup_probe(struct setup *setup, struct draft *spec)
{
    static const char *const sections[] = {"routes", "transforms", "tests"};
    for (size_t i = 0; i < KS_COUNT(sections); i++)
        if (setup_inherited(setup, sections[i]))
            draft_null(spec, sections[i]);
    const struct node *sink = setup_inherited(setup, "sink");
    if (sink)
        ks_each(pair, &sink->pairs)
            if (strcmp(pair->key->text, "dialect") != 0 && strcmp(pair->key->text, "url") != 0)
                draft_null(draft_find(spec, "sink"), pair->key->text);
    return setup_job(setup, spec);
}

bool setup_read(struct setup *setup, struct job *probe)
{
    if (job_read_spec(probe))
        return true;
    job_report(probe);
    return job_ok(&setup->own,
                  ks_fail(&setup->own.error, KS_FAULT, "no spec was written for %s", setup->topic));
}
