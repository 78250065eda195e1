#include "compiler/targets/kafka/framed_key.h"

#include <string.h>

#include "compiler/formats/format.h"
#include "runtime/targets/kafka/row.h"

static bool has_another_registry(const struct spec *spec)
{
    const char *from = spec->source.registry.url.value, *to = spec->sink.registry.url.value;
    if (spec_has_framing(spec, FRAMING_GLUE))
        return to || from;
    return to && (!from || strcmp(from, to) != 0);
}

void framed_key_report(struct compilation *c, const struct spec *spec)
{
    const char *at_version = c->at_version;
    c->at_version = NULL;
    diag_error(c, spec_span(spec, "sink.registry"), DIAG_FRAMED_KEY,
               "a key's schema id would name another schema in this registry")
        ->help = KS_FRAMED_KEY_HELP;
    c->at_version = at_version;
}

void framed_key_check(struct compilation *c, const struct spec *spec)
{
    if (has_another_registry(spec) && spec->source.key.framing.value != FRAMING_NONE &&
        format_find(spec->source.key.format.value)->home == SCHEMA_REGISTRY)
        framed_key_report(c, spec);
}

bool framed_key_is_possible(const struct spec *spec)
{
    bool is_meant = node_get(node_get(spec->root, "source"), "key") && spec->sink.key.node;
    return has_another_registry(spec) && strcmp(spec->source.key.format.value, "bytes") == 0 &&
           !is_meant;
}
