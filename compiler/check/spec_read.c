/* The option table fills in the spec, each section that it read without a mistake is checked, and
 * the options that the runtime reads are listed as settings. */
#include "compiler/check/spec_read.h"

#include <ctype.h>
#include <string.h>

#include "compiler/check/spec_check.h"
#include "compiler/check/spec_transactions.h"
#include "compiler/spec/bases.h"
#include "compiler/targets/targets.h"
#include "runtime/base/quantity.h"
#include "runtime/base/settings.h"
#include "runtime/base/variable.h"

static void add(struct compilation *c, struct ks_properties *settings, const char *path,
                const char *text)
{
    if (text)
        ks_push(&c->arena, settings, {path, text});
}

static void add_number(struct compilation *c, struct ks_properties *settings, const char *path,
                       const struct option *option, const struct number *number)
{
    const struct ks_quantity *quantity = option_quantity(option);
    if (quantity && !number->node && !option->fallback)
        return;
    if (!quantity) {
        add(c, settings, path, option->choices[number->value]);
    } else if (!number->node || !number->node->text || !ks_has_variables(number->node->text)) {
        /* To the runtime, a flag's further values are all true. */
        int64_t value = option->kind == OPTION_FLAG ? number->value != 0 : number->value;
        add(c, settings, path, ks_quantity_print(&c->arena, quantity, value));
    } else {
        const char *range = ks_format(&c->arena, "%s:range", path);
        add(c, settings, path,
            bases_locate_files(c, number->node->span.source, number->node->text));
        add(c, settings, range, ks_quantity_print(&c->arena, quantity, option->min));
        add(c, settings, range, ks_quantity_print(&c->arena, quantity, option->max));
    }
}

/* The runtime expands every setting, so plain text has its ${ escaped again. */
static const char *as_setting(const struct option *option, struct text text)
{
    return text.node && !(option->flags & OPTION_VARIABLES) && strstr(text.value, "${")
               ? text.node->text
               : text.value;
}

/* What a variable holds may be a path, which only the running program can complete. */
static void add_text(struct compilation *c, struct ks_properties *settings, const char *path,
                     const struct option *option, struct text text)
{
    const char *folder = text.node ? bases_folder_of(c, text.node->span.source) : "";
    add(c, settings, path, as_setting(option, text));
    if (*folder && option->flags & OPTION_VARIABLES)
        add(c, settings, ks_format(&c->arena, KS_FOLDER_OF "%s", path), folder);
}

static void add_option(struct compilation *c, struct ks_properties *settings, const char *path,
                       const struct option *option, const void *member)
{
    if (option->kind == OPTION_TEXT) {
        add_text(c, settings, path, option, *(const struct text *)member);
    } else if (option->kind == OPTION_TEXTS) {
        ks_each(item, (const struct texts *)member)
            add(c, settings, path, as_setting(option, *item));
    } else if (option->kind == OPTION_PAIRS) {
        ks_each(pair, (const struct pairs *)member)
            add_text(c, settings, ks_format(&c->arena, "%s.%s", path, pair->name.value), option,
                     pair->value);
    } else {
        add_number(c, settings, path, option, member);
    }
}

static void add_section(struct compilation *c, struct ks_properties *settings, const char *prefix,
                        const struct option *table, const char *section, unsigned groups)
{
    for (const struct option *option = table; option->name; option++) {
        if (!option_is_for(option, groups))
            continue;
        const char *path = ks_format(&c->arena, "%s%s", prefix, option->name);
        if (option->kind == OPTION_SECTION)
            add_section(c, settings, ks_format(&c->arena, "%s.", path), option->options,
                        section + option->offset, groups);
        else if (option->flags & OPTION_RUNTIME)
            add_option(c, settings, path, option, section + option->offset);
    }
}

static const struct ks_setting *settings_of(struct compilation *c, const struct spec *spec)
{
    struct ks_properties settings = {0};
    add_section(c, &settings, "", spec_options, (const char *)spec, spec->target->takes);
    add(c, &settings, KS_PIPELINE_NAME, spec->name.value);
    if (spec_has_changes(spec))
        add(c, &settings, KS_UNWRAPS_EVENTS, "true");
    const struct debezium *replica = spec_transactions(c, spec);
    if (replica)
        add_section(c, &settings, "debezium.", debezium_transform.options, (const char *)replica,
                    0);
    else if (spec_deletes(spec))
        add(c, &settings, "debezium.deletes", spec_deletes(spec));
    if (!spec->source.group.node)
        add(c, &settings, KS_DEFAULT_GROUP, "true");
    ks_push(&c->arena, &settings, {0});
    return settings.items;
}

static void to_lower_case(struct compilation *c, struct text *text)
{
    if (!text->value)
        return;
    char *lower = ks_strdup(&c->arena, text->value);
    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    text->value = lower;
}

static const char *stem_of(struct compilation *c, const char *path)
{
    const char *name = basename(path);
    const char *dot = strrchr(name, '.');
    return dot && dot > name ? ks_strndup(&c->arena, name, (size_t)(dot - name)) : name;
}

/* AWS's serializers name a schema after its topic alone, which suits only one of its two parts. */
static void name_glue_subjects(struct spec_source *source)
{
    struct spec_part *part =
        source->value.framing.value == FRAMING_GLUE ? &source->value : &source->key;
    if (part->framing.value == FRAMING_GLUE && !part->strategy.node)
        part->strategy.value = STRATEGY_BARE_TOPIC;
}

static void fill_in(struct compilation *c, struct spec *spec)
{
    if (!spec->name.value)
        spec->name.value = stem_of(c, spec->file->path);
    else if (strchr(spec->name.value, '/'))
        diag_error(c, spec->name.node->span, DIAG_OPTION_VALUE, "a name cannot hold \"/\"")->help =
            "it also names the binary; to put that elsewhere, use `kspec build -o`";
    if (!spec->source.group.value)
        spec->source.group.value = ks_format(&c->arena, "kspec-%s", spec->name.value);
    to_lower_case(c, &spec->source.key.format);
    to_lower_case(c, &spec->source.value.format);
    to_lower_case(c, &spec->sink.dialect);
    name_glue_subjects(&spec->source);
    spec->target = spec->sink.dialect.value ? target_find(spec->sink.dialect.value) : NULL;
    if (spec->target && !spec->sink.tombstones.node)
        spec->sink.tombstones.value = spec->target->tombstones;

    int64_t wanted;
    if (spec->sink.payload.value && ks_quantity_parse(&ks_flag, spec->sink.payload.value, &wanted))
        spec->sink.payload.value = wanted ? "event" : NULL;
}

/* A section with a mistake of its own is not checked further: that would only add noise. Reading
 * it again tells, and repeats no diagnostic. */
static bool is_sound(struct compilation *c, const struct spec *spec, const char *name)
{
    const struct node *node = node_get(spec->root, name);
    struct spec scratch = {0};
    return node && option_read(c, option_find(spec_options, name), node, name, &scratch);
}

const struct spec *spec_read(struct compilation *c, const struct source *file)
{
    size_t errors = diag_error_count(c);
    struct spec *spec = ks_new(&c->arena, struct spec);
    spec->root = bases_merge(c, file);
    if (!spec->root)
        return NULL;
    spec->file = spec->root->span.source;

    bool ok = options_read(c, spec_options, spec->root, "", spec);
    fill_in(c, spec);
    ks_each(part, &spec->untranslated)
        diag_error(c, part->node->span, DIAG_UNSETTLED,
                   "the spec does not yet do all that its connector did")
            ->help = "add this part to the spec, or decide to do without it; then remove this item";
    spec_read_routes(c, spec);
    if (is_sound(c, spec, "source"))
        spec_check_source(c, spec);
    if (is_sound(c, spec, "sink"))
        spec_check_sink(c, spec);
    if (is_sound(c, spec, "errors"))
        spec_check_errors(c, spec);
    if (is_sound(c, spec, "runtime"))
        spec_check_runtime(c, spec);
    if (ok && diag_error_count(c) == errors)
        spec_check_transactions(c, spec);
    if (!ok || diag_error_count(c) > errors)
        return NULL;
    spec->settings = settings_of(c, spec);
    return spec;
}
