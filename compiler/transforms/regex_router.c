/* regex_router: renames the topic; at compile time, when the spec spells it out. */
#include <ctype.h>
#include <string.h>

#include "compiler/spec/pattern.h"
#include "compiler/transforms/transform.h"
#include "runtime/base/buffer.h"
#include "runtime/codecs/regex.h"

struct router {
    struct text regex, replacement;
    int groups;
    const char *substitution; /* the replacement in PCRE2's syntax */
};

static const struct option options[] = {
    {OPTION(router, regex, TEXT, "a pattern for the whole topic"), .flags = OPTION_REQUIRED},
    {OPTION(router, replacement, TEXT, "the new topic, with $1 or ${name} for a group"),
     .flags = OPTION_REQUIRED | OPTION_PATTERN | OPTION_EMPTY},
    {0},
};

static const char *refuse(struct compilation *c, const struct router *router, const char *from,
                          size_t size, const char *message)
{
    size_t start = (size_t)(from - router->replacement.value);
    diag_error(c, node_span_within(router->replacement.node, start, start + size), DIAG_BAD_REGEX,
               "%s", message)
        ->help = "$1 is the regex's first (group), ${name} its (?<name>group), and \\$ a plain $";
    return NULL;
}

/* Each translates the reference at `dollar`, and returns what follows it, or NULL. */
static const char *put_numbered(struct compilation *c, const struct router *router,
                                const char *dollar, struct ks_buffer *out)
{
    int group = dollar[1] - '0';
    if (group > router->groups)
        return refuse(c, router, dollar, 2, "the regex does not have that many groups");

    /* Java reads further digits for as long as they name a group. */
    const char *at = dollar + 2;
    while (isdigit((unsigned char)*at) && group * 10 + (*at - '0') <= router->groups)
        group = group * 10 + (*at++ - '0');
    ks_printf(out, "${%d}", group);
    return at;
}

static const char *put_named(struct compilation *c, const struct router *router, const char *dollar,
                             struct ks_buffer *out)
{
    const char *close = dollar[1] == '{' ? strchr(dollar, '}') : NULL;
    if (!close)
        return refuse(c, router, dollar, 1, "this $ names no group");
    const char *name = ks_strndup(&c->arena, dollar + 2, (size_t)(close - dollar - 2));
    if (!ks_regex_has_group(&expr_string(c, router->regex.value)->literal, name))
        return refuse(c, router, dollar, (size_t)(close + 1 - dollar),
                      "the regex has no group of that name");
    ks_printf(out, "${%s}", name);
    return close + 1;
}

static void prepare(struct compilation *c, const struct node *node, void *given)
{
    (void)node;
    struct router *router = given;
    router->groups = pattern_check(c, router->regex);
    if (router->groups < 0)
        return;

    struct ks_buffer out = {0};
    for (const char *at = router->replacement.value; at && *at;) {
        if (*at == '$') {
            at = (isdigit((unsigned char)at[1]) ? put_numbered : put_named)(c, router, at, &out);
        } else if (*at == '\\' && !at[1]) {
            at = refuse(c, router, at, 1, "this backslash escapes nothing");
        } else {
            at += *at == '\\';
            ks_printf(&out, *at == '$' ? "$%c" : "%c", *at);
            at++;
        }
    }
    router->substitution = ks_buffer_finish(&out, &c->arena);
}

static void apply(const struct rewrite *rewrite, const void *given)
{
    struct compilation *c = rewrite->c;
    const struct router *router = given;
    const struct expr **topic = &rewrite->record->topic;
    const struct expr *pattern = expr_string(c, router->regex.value);
    const struct expr *substitution = expr_string(c, router->substitution);
    if ((*topic)->kind != EXPR_LITERAL) {
        *topic = expr_call(c, rewrite->span, type_of(TYPE_STRING), "ks_reroute", *topic, pattern,
                           substitution);
        return;
    }

    const struct ks_value *from = &(*topic)->literal;
    struct ks_value to = {0};
    struct ks_regex_fault fault = {.why = "the result is empty"};
    if (!ks_regex_route(&pattern->literal, &substitution->literal, from, &to, &fault) || !to.size)
        diag_error(c, rewrite->span, DIAG_BAD_REGEX, "cannot route the topic %.*s: %s",
                   (int)from->size, from->p, fault.why)
            ->help = "check the regex and its replacement against that name";
    else if (to.size != from->size || memcmp(to.p, from->p, to.size) != 0)
        *topic = expr_string(c, ks_strndup(&c->arena, to.p, to.size));
}

const struct transform_kind regex_router_transform = {
    .name = "regex_router",
    .help = "renames the topic by a regular expression",
    .flags = TRANSFORM_ON_TOMBSTONES,
    .options = options,
    .size = sizeof(struct router),
    .prepare = prepare,
    .apply = apply,
};
