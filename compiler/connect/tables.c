#include "compiler/connect/tables.h"

#include <ctype.h>
#include <string.h>

#include "compiler/connect/variables.h"
#include "runtime/base/buffer.h"
#include "runtime/codecs/regex.h"

#define TOPIC "${topic}"
#define ONE_SCHEMA "a spec writes to one schema: import the config once for the topics of each"

enum {
    USUAL_DOTS = 3,  /* in a topic of Debezium's, at most */
    USUAL_MARKS = 6, /* dots and hyphens in any topic, at most */
};

static const char *replaced(struct importer *im, const char *text, const char *old, const char *new)
{
    struct ks_buffer out = {0};
    for (const char *at; (at = strstr(text, old)); text = at + strlen(old))
        ks_printf(&out, "%.*s%s", (int)(at - text), text, new);
    ks_puts(&out, text);
    return ks_buffer_finish(&out, im->arena);
}

static struct ks_value value_of(const char *text)
{
    return (struct ks_value){.p = (const ks_u8 *)text, .size = strlen(text)};
}

void tables_rename_topics(struct importer *im, const char *regex, const char *replacement)
{
    struct ks_value pattern = value_of(regex), substitution = value_of(replacement);
    ks_each(topic, &im->topics) {
        struct ks_value from = value_of(*topic), to;
        struct ks_regex_fault fault;
        /* Java and PCRE2 agree on a replacement, but for its backslashes. */
        if (strchr(replacement, '\\') ||
            !ks_regex_route(&pattern, &substitution, &from, &to, &fault)) {
            im->topics.count = 0;
            return;
        }
        *topic = ks_strndup(im->arena, to.p, to.size);
    }
}

static void add_router(struct importer *im, const char *regex, const char *replacement,
                       const char *note)
{
    struct draft *router = import_step(im, "regex_router");
    draft_text(router, "regex", regex);
    draft_text(router, "replacement", replacement);
    if (note)
        draft_note(router, "%s", note);
    tables_rename_topics(im, regex, replacement);
}

static void keep_last_part(struct importer *im, const char *note)
{
    add_router(im, ".*\\.([^.]*)", "$1", note);
}

/* The last dot that is not inside a variable, or NULL. */
static const char *last_dot(const char *name)
{
    const char *dot = NULL;
    for (; *name; name++) {
        if (config_after(name, "${") && strchr(name, '}'))
            name = strchr(name, '}');
        else if (*name == '.')
            dot = name;
    }
    return dot;
}

/* Of [[catalog.]schema.]table; "" when there is none. The catalog is the connection's database. */
static const char *schema_of(struct importer *im, const char *name)
{
    const char *dot = last_dot(name);
    const char *qualifier = ks_strndup(im->arena, name, dot ? (size_t)(dot - name) : 0);
    return last_dot(qualifier) ? last_dot(qualifier) + 1 : qualifier;
}

static struct draft *set_table(struct importer *im, const char *name)
{
    const char *schema = schema_of(im, name);
    if (*schema)
        draft_text(im->sink, "schema", schema);
    return draft_text(im->sink, "table", last_dot(name) ? last_dot(name) + 1 : name);
}

static size_t count_dots(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == '.';
    return count;
}

static bool some_topic_has_dots(const struct importer *im)
{
    ks_each(topic, &im->topics)
        if (count_dots(*topic))
            return true;
    return false;
}

/* The one schema that the topics, each with a dot, all lead to; or NULL. */
static const char *common_schema(struct importer *im, const char *format)
{
    const char *first = schema_of(im, replaced(im, format, TOPIC, im->topics.items[0]));
    ks_each(topic, &im->topics)
        if (!count_dots(*topic) ||
            strcmp(schema_of(im, replaced(im, format, TOPIC, *topic)), first) != 0)
            return NULL;
    return first;
}

static const char *format_of(struct importer *im, const char *option)
{
    const char *format = variables_option(im, im->config, option);
    return format ? format : TOPIC;
}

static const char *split_several(struct importer *im, const char *format)
{
    const char *schema = common_schema(im, format), *rest = strstr(format, TOPIC) + strlen(TOPIC);
    if (schema && !last_dot(rest) && !strstr(rest, TOPIC)) {
        keep_last_part(im, "Connect took what stands before a topic's last dot for the schema.");
        return ks_format(im->arena, "%s." TOPIC "%s", schema, rest);
    }
    config_refuse(im->config, "topics", "go to several schemas, as Connect reads their dots")
        ->help = ONE_SCHEMA;
    return format;
}

void tables_split_at_dots(struct importer *im, const char *option)
{
    const char *format = format_of(im, option);
    if (strstr(format, TOPIC) && some_topic_has_dots(im))
        format = im->topics.count == 1 ? replaced(im, format, TOPIC, im->topics.items[0])
                                       : split_several(im, format);
    struct draft *table = set_table(im, format);
    if (strstr(format, TOPIC) && !im->topics.count)
        draft_note(table,
                   "Assumed: ${topic} has no dot. Connect read schema.table there, and kspec "
                   "reads one name.");
}

static void join_dots(struct importer *im, size_t dots, const char *note)
{
    const char *regex = "(.*)", *replacement = "$1";
    for (size_t i = 0; i < dots; i++) {
        regex = ks_format(im->arena, "%s\\.(.*)", regex);
        replacement = ks_format(im->arena, "%s_$%zu", replacement, i + 2);
    }
    add_router(im, regex, replacement, note);
}

/* Those with the most dots go first, so that each router leaves none. */
static void join_all_dots(struct importer *im)
{
    const char *note = "Debezium's sink turned a topic's dots into underscores.";
    if (!im->topics.count) {
        note = ks_format(im->arena, "%s Assumed: it has at most %d.", note, USUAL_DOTS);
        for (size_t dots = USUAL_DOTS; dots; dots--, note = NULL)
            join_dots(im, dots, note);
    }
    for (; some_topic_has_dots(im); note = NULL) {
        size_t most = 0;
        ks_each(topic, &im->topics)
            most = count_dots(*topic) > most ? count_dots(*topic) : most;
        join_dots(im, most, note);
    }
}

void tables_join_at_dots(struct importer *im, const char *option)
{
    static const char source_table[] = "$${source.table}"; /* as format_of escapes it */
    const char *format = format_of(im, option);
    if (strstr(format, source_table) && !strstr(format, TOPIC)) {
        keep_last_part(im, "Assumed: a topic's name ends with that of its source table.");
        format = replaced(im, format, source_table, TOPIC);
    } else if (strstr(format, TOPIC) && im->topics.count == 1 && some_topic_has_dots(im)) {
        format = replaced(im, format, TOPIC, replaced(im, im->topics.items[0], ".", "_"));
    } else if (strstr(format, TOPIC)) {
        join_all_dots(im);
    }
    if (strstr(format, "$${source."))
        config_refuse(im->config, option, "takes names from each change event")->help =
            "write the schema out; the table can be ${topic}, after a regex_router";
    set_table(im, format);
}

void tables_route(struct importer *im, const char *option, struct ks_strings topics,
                  struct ks_strings tables)
{
    const char *schema = tables.count ? schema_of(im, tables.items[0]) : "";
    if (*schema)
        draft_text(im->sink, "schema", schema);
    for (size_t i = 0; i < topics.count; i++) {
        const char *name = tables.items[i];
        struct draft *route = draft_map(im->routes, NULL);
        draft_text(route, "topic", topics.items[i]);
        draft_text(route, "table", last_dot(name) ? last_dot(name) + 1 : name);
        if (strcmp(schema_of(im, name), schema) != 0)
            config_refuse(im->config, option, "has tables in several schemas")->help = ONE_SCHEMA;
    }
}

/* Variables stay as they are. */
static const char *normalised(struct importer *im, const char *name)
{
    struct ks_buffer out = {0};
    for (const char *at = name; *at; at++) {
        size_t size = config_after(at, "${") && strchr(at, '}') ? strcspn(at, "}") : 0;
        ks_put(&out, at, size);
        at += size;
        if ((*at & 0xc0) != 0x80)
            ks_putc(&out, size || isalnum((unsigned char)*at) ? *at : '_');
    }
    return ks_buffer_finish(&out, im->arena);
}

void tables_normalise(struct importer *im, const char *option)
{
    const char *format = format_of(im, option);
    if (im->topics.count == 1)
        format = replaced(im, format, TOPIC, im->topics.items[0]);
    struct draft *table = draft_text(im->sink, "table", normalised(im, format));
    if (strstr(replaced(im, format, TOPIC, ""), "${"))
        draft_note(table, "Assumed: its variables hold only letters, digits and underscores.");
    if (!strstr(format, TOPIC))
        return;

    size_t most = im->topics.count ? 0 : USUAL_MARKS;
    ks_each(topic, &im->topics) {
        size_t marks = 0;
        for (const char *at = *topic; *at; at++)
            marks += !isalnum((unsigned char)*at) && *at != '_';
        most = marks > most ? marks : most;
    }
    const char *note = "Each of these turns one dot or hyphen into an underscore.";
    if (!im->topics.count)
        note = ks_format(im->arena, "%s Assumed: a topic has at most %d.", note, USUAL_MARKS);
    for (; most; most--, note = NULL)
        add_router(im, "(.*)\\W(.*)", "$1_$2", note);
}
