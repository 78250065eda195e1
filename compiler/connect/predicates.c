#include "compiler/connect/predicates.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "compiler/connect/variables.h"
#include "runtime/base/buffer.h"

#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

static const char *quoted(struct importer *im, const char *text, char quote)
{
    struct ks_buffer out = {0};
    ks_putc(&out, quote);
    for (text = variables_escape(im, text); *text; text++) {
        if (*text == quote)
            ks_putc(&out, quote);
        ks_putc(&out, *text);
    }
    ks_putc(&out, quote);
    return ks_buffer_finish(&out, &im->c->arena);
}

const char *predicate_string(struct importer *im, const char *text)
{
    return quoted(im, text, '\'');
}

const char *predicate_name(struct importer *im, const char *name)
{
    static const char *const keywords[] = {
        "and",    "as",    "between", "case", "cast", "else", "end",
        "escape", "false", "from",    "in",   "is",   "like", "not",
        "null",   "or",    "select",  "then", "true", "when", "where",
    };
    bool is_plain = !isdigit((unsigned char)*name) && !name[strspn(name, WORD_CHARACTERS)];
    for (size_t i = 0; i < KS_COUNT(keywords); i++)
        is_plain = is_plain && strcasecmp(name, keywords[i]) != 0;
    return is_plain ? name : quoted(im, name, '`');
}

const char *predicate_path(struct importer *im, const char *dotted)
{
    struct ks_strings steps = config_split(im->arena, dotted, ".");
    ks_each(name, &steps)
        *name = predicate_name(im, *name);
    return ks_join(im->arena, &steps, ".");
}

static const char *topic_matches(struct importer *im, struct config options, bool negated)
{
    const char *pattern = config_required(options, "pattern");
    if (!pattern[strspn(pattern, WORD_CHARACTERS "-")])
        return ks_format(im->arena, "$topic %s %s", negated ? "<>" : "=",
                         predicate_string(im, pattern));
    return ks_format(im->arena, "%smatches($topic, %s)", negated ? "NOT " : "",
                     predicate_string(im, pattern));
}

static const char *has_header(struct importer *im, struct config options, bool negated)
{
    return ks_format(im->arena, "%shas($headers.%s)", negated ? "NOT " : "",
                     predicate_name(im, config_required(options, "name")));
}

static const char *is_tombstone(struct importer *im, struct config options, bool negated)
{
    (void)im;
    (void)options;
    return negated ? "$value IS NOT NULL" : "$value IS NULL";
}

const char *predicate_of(struct importer *im, struct config transform)
{
    static const struct {
        const char *class_name;
        const char *(*condition)(struct importer *im, struct config options, bool negated);
    } kinds[] = {
        {"TopicNameMatches", topic_matches},
        {"HasHeaderKey", has_header},
        {"RecordIsTombstone", is_tombstone},
    };
    const char *alias = config_text(transform, "predicate", NULL);
    bool negated = config_flag(transform, "negate", false);
    if (!alias)
        return NULL;

    struct config options = config_within(config_within(im->config, "predicates"), alias);
    const char *name = config_required(options, "type");
    const char *simple = config_after(name, "org.apache.kafka.connect.transforms.predicates.");
    for (size_t i = 0; i < KS_COUNT(kinds); i++)
        if (strcmp(simple ? simple : name, kinds[i].class_name) == 0)
            return kinds[i].condition(im, options, negated);
    if (*name)
        config_refuse_all(options, "type", name)->help =
            "write the condition as an expression, in place of FALSE";
    return "FALSE";
}
