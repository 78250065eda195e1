#include "compiler/check/spec_encoding.h"

#include <string.h>

static void refuse(struct compilation *c, const struct node *option, const char *message,
                   const char *help)
{
    diag_error(c, option->span, DIAG_OPTION_CONFLICT, "%s", message)->help = help;
}

static void check_framing(struct compilation *c, const struct spec_part *part,
                          const struct format *format)
{
    if (part->framing.value != FRAMING_NONE || format->home != SCHEMA_REGISTRY) {
        if (part->framing.node && format->home != SCHEMA_REGISTRY)
            refuse(c, part->framing.node, "this format has no framing", "remove framing");
    } else if (!part->schema.value) {
        diag_error(c, part->framing.node->span, DIAG_MISSING_OPTION,
                   "without framing, a record does not say which schema it has")
            ->help = "name the file that its producer uses as `schema`";
    } else if (part->ids.count) {
        refuse(c, part->ids.items[0].node, "without framing, records carry no schema ids",
               "remove ids");
    }
}

/* A path that leads nowhere does nothing, so a slip in its first name would go unseen. */
static void check_unquoted_path(struct compilation *c, const struct spec_part *part,
                                struct text path)
{
    const char *first = ks_strndup(&c->arena, path.value, strcspn(path.value, ".["));
    struct ks_strings names = {0};
    ks_each(field, &part->fields) {
        const char *name = field->name.value;
        if (strcmp(first, *ks_push(&c->arena, &names,
                                   ks_strndup(&c->arena, name, strcspn(name, ".")))) == 0)
            return;
    }
    const char *meant = diag_near_miss(first, &names);
    if (meant)
        diag_help(c,
                  diag_error(c, path.node->span, DIAG_NEAR_MISS,
                             "\"%s\" is not declared, and \"%s\" is", first, meant),
                  "write \"%s\"; or, if records have both, declare this one too", meant);
}

void spec_check_encoding(struct compilation *c, const struct spec *spec,
                         const struct spec_part *part, const struct format *format)
{
    check_framing(c, part, format);
    if (part->window.value && part == &spec->source.value)
        refuse(c, part->window.node, "a window is a part of the key, not of the value",
               "move window to source.key");
    if (part->delimiter.node && strcmp(format->name, "csv") != 0)
        refuse(c, part->delimiter.node, "only csv has a delimiter", "remove delimiter");
    if (part->unquote.count && !strstr(format->name, "json"))
        refuse(c, part->unquote.items[0].node, "unquote is for the JSON formats",
               "remove unquote, and convert the string with the cast transform");
    ks_each(path, &part->unquote)
        check_unquoted_path(c, part, *path);
    if (format->check_options)
        format->check_options(c, part);
}
