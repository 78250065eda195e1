/* plan_lower: lowers every version of every stream, then reports what only all of them show. */
#include "compiler/plan/lowering.h"

#include <string.h>

#include "compiler/expr/alias.h"
#include "compiler/expr/lookup.h"
#include "compiler/expr/variable.h"
#include "compiler/formats/format.h"
#include "compiler/plan/documents.h"
#include "compiler/plan/evolution.h"
#include "compiler/plan/for_each.h"
#include "compiler/plan/hiding.h"
#include "compiler/plan/renaming.h"
#include "compiler/plan/siblings.h"
#include "compiler/plan/window.h"
#include "compiler/schema/extent.h"

static bool ignores(const struct spec_part *part, const char *rule)
{
    ks_each(name, &part->ignore_rules)
        if (strcmp(name->value, rule) == 0)
            return true;
    return false;
}

static void check_rules(struct compilation *c, const struct spec_part *part,
                        const struct ks_schema *schema, struct span where)
{
    for (const char *const *rule = schema->rules; rule && *rule; rule++)
        if (!ignores(part, *rule))
            diag_help(c,
                      diag_error(c, where, DIAG_SCHEMA_RULE,
                                 "the schema has the rule \"%s\", which kspec cannot run", *rule),
                      "to store values as they were sent, still encrypted or not migrated, add "
                      "`ignore_rules: [%s]` beside the format",
                      *rule);
}

static void parse_versions(struct compilation *c, const struct spec *spec,
                           struct versions *versions, bool is_key)
{
    const struct spec_part *part = is_key ? &spec->source.key : &spec->source.value;
    const struct format *format = format_find(part->format.value);
    struct span where = part->schema.node ? part->schema.node->span
                                          : spec_span(spec, is_key ? "source.key" : "source.value");
    ks_each(version, versions) {
        c->at_version = version->label;
        version->type = format_parse(c, format, version->schema, part, where);
        check_rules(c, part, version->schema, where);
        if (is_key && !extent_check(c, version->type, EXTENT_OF_ALL, where, "the key's schema"))
            continue;
        version->input = slot_root(c, format->decoder, version->type, is_key ? "$key" : "$value");
    }
    c->at_version = NULL;
}

static void expect_decimals(struct lowering *l, const struct spec_part *part,
                            const struct versions *versions)
{
    if (l->plan->has_changes && !l->has_documents && part->fields.count)
        ks_each(version, versions)
            debezium_expect_decimals(l->c, l->transforms.items->options, version->type);
}

static void lower_stream(struct lowering *l, struct stream *stream)
{
    const struct spec_source *source = &l->plan->spec->source;
    l->stream = stream;
    l->deletion = NULL;
    l->is_keyless = false;
    l->has_documents = l->plan->has_changes && documents_expected(l, stream);
    for_each_expect_batches(l);
    expect_decimals(l, &source->key, &stream->keys);
    expect_decimals(l, &source->value, &stream->values);
    l->key = l->has_documents ? documents_key(l, lower_key(l)) : lower_key(l);
    ks_each(version, &stream->values) {
        l->version = version;
        l->c->at_version = version->label;
        version->step = lower_value(l, expr_input(l->c, version->input));
    }
    l->version = NULL;
    l->c->at_version = NULL;
    stream->tombstone = lower_tombstone(l);
}

static bool fills(const struct table *table, const struct version *version,
                  const struct column *column)
{
    ks_each(write, &table->writes)
        if ((*write)->version == version)
            ks_each(cell, &(*write)->cells)
                if (cell->column == column && cell->value->type->kind != TYPE_NULL)
                    return true;
    return false;
}

static bool same_record(const struct version *a, const struct version *b)
{
    const char *first = a->type->name, *second = b->type->name;
    return first && second ? strcmp(first, second) == 0 : first == second;
}

static const struct version *next_version(const struct versions *versions,
                                          const struct version *older)
{
    ks_each(newer, versions)
        if (newer > older && same_record(older, newer))
            return newer;
    return NULL;
}

/* Names travel forwards through the versions of a record, and then back. */
static void link_versions(struct compilation *c, const struct versions *versions)
{
    for (size_t i = 0, count = versions->count; i < 2 * count; i++) {
        const struct version *older = &versions->items[i < count ? i : 2 * count - 1 - i];
        const struct version *newer = next_version(versions, older);
        if (newer)
            alias_link(c, older->type, newer->type);
    }
}

static void warn_of_dropped_columns(struct lowering *l, const struct table *table,
                                    const struct version *older, const struct version *newer)
{
    ks_each(column, &table->columns) {
        /* A message's parts have no field: each schema has its own. */
        if (!(*column)->field || !fills(table, older, *column) || fills(table, newer, *column))
            continue;
        const char *help = renaming_help(l, older, newer, *column);
        diag_warning(l->c, spec_span(l->plan->spec, "source.value"), DIAG_COLUMN_DROPPED,
                     "%s no longer fills column \"%s\"", newer->label, (*column)->name)
            ->help = help ? help
                          : "if the field was renamed, rename it back with `replace_field`; if the "
                            "older versions are gone from the topic, set `min_version`";
    }
}

static void warn_of_newer_versions(struct lowering *l, const struct stream *stream)
{
    ks_each(older, &stream->values) {
        const struct version *newer = next_version(&stream->values, older);
        if (newer && newer->schema->version)
            ks_each(table, &stream->tables)
                warn_of_dropped_columns(l, *table, older, newer);
    }
}

static bool knows_every_value(const struct plan *plan)
{
    ks_each(stream, &plan->streams)
        if (!(*stream)->values.count)
            return false;
    return plan->streams.count > 0;
}

/* An encoder or a server would quote such a cell when it refuses it. */
static bool writes_a_variable(struct compilation *c, const struct plan *plan)
{
    ks_each(table, &plan->tables)
        ks_each(write, &(*table)->writes)
            ks_each(cell, &(*write)->cells)
                if (variable_within(c, cell->value))
                    return true;
    return false;
}

bool plan_lower(struct compilation *c, struct plan *plan)
{
    const struct spec *spec = plan->spec;
    plan->target = spec->target;
    plan->partial |= !knows_every_value(plan);

    struct lowering l = {.c = c,
                         .plan = plan,
                         .hiding = hiding_new(c),
                         .routes = routes_read(c, spec),
                         .transforms = transforms_read(c, spec->transforms)};
    if (plan->target->prepare)
        plan->prepared = plan->target->prepare(c, plan);
    ks_each(stream, &plan->streams) {
        parse_versions(c, spec, &(*stream)->keys, true);
        parse_versions(c, spec, &(*stream)->values, false);
    }
    if (diag_error_count(c))
        return false;

    plan->has_changes = l.transforms.count && l.transforms.items->kind == &debezium_transform;
    l.had_effect = ks_new_array(&c->arena, bool, l.transforms.count);
    l.reach = ks_new_array(&c->arena, enum reach, l.transforms.count);
    ks_each(stream, &plan->streams) {
        renaming_learn(&l, *stream);
        link_versions(c, &(*stream)->keys);
        link_versions(c, &(*stream)->values);
        evolution_add_defaults(c, &spec->source.key, &(*stream)->keys, plan->has_changes);
        evolution_add_defaults(c, &spec->source.value, &(*stream)->values, plan->has_changes);
        lower_stream(&l, *stream);
    }
    siblings_check_hidden(&l);
    hiding_finish(&l);
    plan->discreet |= writes_a_variable(c, plan);
    replace_field_share_names(c, &l.transforms);
    if (!plan->partial)
        lookup_report(c);
    window_check(&l);
    if (!diag_error_count(c))
        routes_check(&l);
    if (diag_error_count(c))
        return false;

    ks_each(stream, &plan->streams)
        warn_of_newer_versions(&l, *stream);
    if (!plan->partial) {
        idle_check(&l);
        renaming_check(&l);
    }
    return true;
}
