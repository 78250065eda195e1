#include "compiler/check/spec_registry.h"

#include "compiler/formats/format.h"

static bool has_ids(const struct spec_part *part)
{
    const struct format *format = format_find(part->format.value);
    return format && format->home == SCHEMA_REGISTRY && part->framing.value != FRAMING_NONE;
}

void spec_require_registry(struct compilation *c, const struct spec *spec,
                           const struct spec_part *part)
{
    bool is_glue = spec_has_framing(spec, FRAMING_GLUE);
    if (spec_names_registry(spec) || (is_glue && part->framing.value != FRAMING_GLUE))
        return;
    diag_error(c, part->format.node->span, DIAG_MISSING_OPTION,
               "the format %s needs a registry or a schema file", part->format.value)
        ->help =
        is_glue
            ? "name Glue's registry in source, as `glue: default-registry`, or a file as `schema`"
            : "add `registry: ${SCHEMA_REGISTRY_URL}` to source, or name a file as `schema`";
}

/* Where files alone give the schemas, each part may have a framing of its own. */
static void check_agreement(struct compilation *c, const struct spec *spec)
{
    const struct spec_part *key = &spec->source.key, *value = &spec->source.value;
    if (!has_ids(key) || !has_ids(value) || key->framing.value == value->framing.value ||
        (key->schema.value && value->schema.value && !spec_names_registry(spec)))
        return;
    bool value_decides = value->framing.value != FRAMING_CONFLUENT;
    const struct spec_part *right = value_decides ? value : key,
                           *wrong = value_decides ? key : value;
    diag_help(c,
              diag_error(c, wrong->format.node->span, DIAG_OPTION_CONFLICT,
                         "keys and values have one registry, but not the same framing"),
              "set `framing: %s` in source.%s too", right->framing.node->text,
              value_decides ? "key" : "value");
}

static void check_apicurio(struct compilation *c, const struct spec *spec)
{
    const struct spec_registry *registry = &spec->source.registry;
    if (spec_has_framing(spec, FRAMING_APICURIO))
        return;
    const struct node *own = registry->group.node ? registry->group.node : registry->id_type.node;
    if (own)
        diag_error(c, node_label(own), DIAG_OPTION_CONFLICT,
                   "only Apicurio's own API has groups and types of id")
            ->help = "set `framing: apicurio` in source.value, or remove this";
}

void spec_check_registry(struct compilation *c, const struct spec *spec)
{
    check_agreement(c, spec);
    check_apicurio(c, spec);
    if (spec->source.glue.registry.node && !spec_has_framing(spec, FRAMING_GLUE))
        spec_refuse(c, spec, "source.glue", DIAG_OPTION_CONFLICT,
                    "neither keys nor values have Glue's framing",
                    "set `framing: glue` in source.value, or remove this");
}
