/* Picks the sinks out of the files, gives each its worker, and names the specs. Several specs share
 * one set of variables, and what they all connect to goes into a file that they extend. */
#include "compiler/connect/import.h"

#include <ctype.h>
#include <string.h>

#include "compiler/connect/variables.h"

#define COMMON "common.yaml"

struct batch {
    struct compilation *c;
    KS_LIST(struct config_input *) inputs;
    struct config_tables sinks, workers;
    struct config given_worker; /* no table when there is none */
    struct variable_names variable_names;
    KS_LIST(struct importer *) specs;
};

static struct config_input *read_input(struct batch *b, const struct source *source)
{
    return *ks_push(&b->c->arena, &b->inputs, config_read(b->c, source));
}

static bool read_worker(struct batch *b, const struct source *source)
{
    const struct config_input *input = read_input(b, source);
    if (input->is_malformed)
        return false;
    ks_each(table, &input->tables)
        if ((*table)->is_worker)
            ks_push(&b->c->arena, &b->workers, *table);
    if (b->workers.count <= 1)
        b->given_worker =
            (struct config){b->workers.count ? *b->workers.items : *input->tables.items, ""};
    return true;
}

/* Source connectors are passed over, unless there is nothing else to speak of. */
static void read_configs(struct batch *b, const struct sources *sources)
{
    struct config_table *other = NULL;
    ks_each(source, sources) {
        const struct config_input *input = read_input(b, *source);
        for (size_t i = 0; !input->is_malformed && i < input->tables.count; i++) {
            struct config_table *table = input->tables.items[i];
            if (table->is_worker)
                ks_push(&b->c->arena, &b->workers, table);
            if (table->is_worker || import_is_source((struct config){table, ""}))
                other = other && table->is_worker ? other : table;
            else
                ks_push(&b->c->arena, &b->sinks, table);
        }
    }
    if (!b->sinks.count && other)
        ks_push(&b->c->arena, &b->sinks, other);
}

static struct config worker_of(const struct batch *b, const struct config_table *sink)
{
    if (b->given_worker.table)
        return b->given_worker;
    ks_each(worker, &b->workers)
        if (*worker != sink && sink->cluster && strcmp(sink->cluster, (*worker)->cluster) == 0)
            return (struct config){*worker, ""};
    return config_empty(b->c);
}

/* A spec lists all the diagnostics that there are, so those of the others are put aside. */
static void translate(struct batch *b, struct config_table *sink)
{
    struct compilation *c = b->c;
    struct importer *im = ks_new(&c->arena, struct importer);
    *im = (struct importer){c,
                            &c->arena,
                            {sink, ""},
                            worker_of(b, sink),
                            draft_new(&c->arena),
                            .variable_names = &b->variable_names,
                            .scope = ""};
    config_reset(im->worker);

    __auto_type earlier = c->diagnostics;
    memset(&c->diagnostics, 0, sizeof c->diagnostics);
    if (import_connector(im))
        ks_push(&c->arena, &b->specs, im);
    __auto_type own = c->diagnostics;
    c->diagnostics = earlier;
    ks_each(each, &own)
        *((*each)->is_warning ? diag_warning : diag_error)(c, (*each)->span, (*each)->code, "%s",
                                                           (*each)->message) = **each;
}

static bool all_have(const struct batch *b, const char *section, const struct draft *option)
{
    ks_each(im, &b->specs) {
        const struct draft *own = draft_find(draft_find((*im)->root, section), option->key);
        if (!own || !draft_equal(own, option))
            return false;
    }
    return true;
}

static void share(struct batch *b, struct draft *common, const char *section,
                  const char *const *keys)
{
    for (; *keys; keys++) {
        struct draft *option = draft_find(draft_find(b->specs.items[0]->root, section), *keys);
        if (!option || !all_have(b, section, option))
            continue;
        ks_push(common->arena, &draft_map(common, section)->children, option);
        ks_each(im, &b->specs)
            draft_remove(draft_find((*im)->root, section), *keys);
    }
}

/* NULL when the specs have nothing in common. */
static struct draft *make_common(struct batch *b)
{
    struct draft *common = draft_new(&b->c->arena);
    share(b, common, "source", CHOICES("brokers", "aws", "properties", "registry", "glue"));
    share(b, common, "sink", CHOICES("dialect", "url", "user", "password", "login", "aws"));
    if (!common->children.count)
        return NULL;
    draft_note(common, "What the specs in this folder share.");
    ks_each(im, &b->specs) {
        draft_text((*im)->root, "extends", COMMON);
        draft_last_to_front((*im)->root);
    }
    return common;
}

/* A variable may also be part of an address that the heading gives for another. */
static bool uses(const struct importer *im, const char *yaml, const struct variable *variable)
{
    const char *reference = ks_format(im->arena, "${%s}", variable->name);
    ks_each(other, &im->variables)
        if (strstr((*other)->meaning, reference) &&
            strstr(yaml, ks_format(im->arena, "${%s}", (*other)->name)))
            return true;
    return strstr(yaml, reference);
}

/* Each file's heading asks for the variables that it uses. */
static const char *print(struct draft *root, const struct importer *im)
{
    const char *body = draft_print(root);
    ks_each(variable, &im->variables)
        if (uses(im, body, *variable))
            draft_note(root, "Set %s: %s.", (*variable)->name, (*variable)->meaning);
    return draft_print(root);
}

/* Names that differ only in their letter case are one file on some systems. */
static const char *file_name(struct importer *im, struct ks_map *taken)
{
    enum {
        LONGEST = 200
    };
    char *stem = ks_format(im->arena, "%.*s", LONGEST, draft_find(im->root, "name")->text);
    for (char *at = stem; *at; at++)
        if (!isalnum((unsigned char)*at) && (at == stem || !strchr(".-", *at)))
            *at = '_';
    const char *name = ks_format(im->arena, "%s.yaml", stem);
    for (int i = 2; ks_map_find(taken, import_fold(im, name, CASE_LOWER)); i++)
        name = ks_format(im->arena, "%s-%d.yaml", stem, i);
    ks_map_set(taken, im->arena, import_fold(im, name, CASE_LOWER), name);
    return name;
}

static void note_shared_groups(struct batch *b)
{
    struct ks_map groups = {0};
    ks_each(im, &b->specs) {
        struct draft *group = draft_find((*im)->source, "group");
        if (ks_map_find(&groups, group->text))
            draft_note(group, "Assumed: another spec with this group is for another cluster. If "
                              "not, keep only one of them.");
        ks_map_set(&groups, &b->c->arena, group->text, group);
    }
}

static struct imported print_all(struct batch *b)
{
    struct ks_arena *arena = &b->c->arena;
    struct imported imported = {.sink_count = b->sinks.count};
    struct ks_map taken = {0};
    ks_map_set(&taken, arena, COMMON, COMMON);
    note_shared_groups(b);
    struct draft *common = b->specs.count > 1 ? make_common(b) : NULL;
    ks_each(im, &b->specs)
        ks_push(arena, &imported.files, {file_name(*im, &taken), print((*im)->root, *im)});
    if (common)
        ks_push(arena, &imported.files, {COMMON, print(common, b->specs.items[0])});
    return imported;
}

struct imported connect_import(struct compilation *c, const struct sources *configs,
                               const struct source *worker)
{
    struct batch b = {.c = c};
    bool has_its_worker = !worker || read_worker(&b, worker);
    read_configs(&b, configs);
    for (size_t i = 0; has_its_worker && i < b.sinks.count; i++)
        translate(&b, b.sinks.items[i]);
    ks_each(input, &b.inputs)
        config_hide_secrets(*input);
    return print_all(&b);
}
