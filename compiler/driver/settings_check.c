#include "compiler/driver/settings_check.h"

#include <librdkafka/rdkafka.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/driver/logins_check.h"
#include "compiler/targets/tool.h"
#include "runtime/base/plain_text.h"
#include "runtime/registry/http.h"
#include "runtime/source/oauth.h"

static bool is_literal(struct text text)
{
    return text.value && !strchr(text.value, '$');
}

/* librdkafka lists them only as a Markdown table, with the name in the first column. */
static struct ks_strings property_names(struct compilation *c)
{
    struct ks_strings names = {0};
    char *table = NULL;
    size_t size;
    FILE *out = open_memstream(&table, &size);
    if (!out)
        return names;
    rd_kafka_conf_properties_show(out);
    fclose(out);
    for (char *rest = table, *line; (line = strsep(&rest, "\n"));)
        if (*line >= 'a' && *line <= 'z')
            ks_push(&c->arena, &names, ks_strndup(&c->arena, line, strcspn(line, " |")));
    free(table);
    return names;
}

static void refuse_property(struct compilation *c, struct text name)
{
    struct ks_strings names = property_names(c);
    const char *closest = diag_closest(name.value, &names);
    struct diagnostic *error = diag_error(c, name.node->span, DIAG_KAFKA_PROPERTY,
                                          "librdkafka has no property \"%s\"", name.value);
    if (closest)
        diag_help(c, error, "did you mean \"%s\"?", closest);
    else
        error->help = "remove it, or find its name in librdkafka's CONFIGURATION.md";
}

static void check_property(struct compilation *c, rd_kafka_conf_t *conf,
                           const struct pair *property)
{
    /* Setting this one loads the libraries, and checking a spec must run none of its code. */
    if (strcmp(property->name.value, "plugin.library.paths") == 0)
        return;
    if (ks_oauth_reads(property->name.value) || logins_refuse_java(c, property))
        return;
    char why[512];
    bool literal = is_literal(property->value);
    rd_kafka_conf_res_t result = rd_kafka_conf_set(
        conf, property->name.value, literal ? property->value.value : "0", why, sizeof why);
    if (result == RD_KAFKA_CONF_UNKNOWN)
        refuse_property(c, property->name);
    else if (result == RD_KAFKA_CONF_INVALID && literal)
        diag_error(c, property->value.node->span, DIAG_KAFKA_PROPERTY,
                   "librdkafka refuses this: %.*s", (int)strcspn(why, "\n"), why)
            ->help = "its CONFIGURATION.md lists the values of each property";
}

static void check_properties(struct compilation *c, const struct pairs *properties)
{
    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    ks_each(property, properties)
        check_property(c, conf, property);
    rd_kafka_conf_destroy(conf);
}

static void check_registry(struct compilation *c, struct text url)
{
    const struct ks_setting settings[] = {{"source.registry.url", url.value}, {0}};
    struct ks_http *http;
    struct ks_error error;
    if (ks_http_open(settings, &http, &error) != KS_OK)
        diag_error(c, url.node->span, DIAG_OPTION_VALUE, "source.registry is not an HTTP URL")
            ->help = "write it as https://registry:8081, with any login in `user` and `password`";
    ks_http_close(http);
}

static void check_sink(struct compilation *c, const struct spec *spec)
{
    const struct spec_sink *sink = &spec->sink;
    const struct target_tool *tool = tool_of(spec->target);
    const char *mistake = tool->url_mistake ? tool->url_mistake(sink->url.value) : NULL;
    if (mistake)
        diag_help(c,
                  diag_error(c, sink->url.node->span, DIAG_OPTION_VALUE, "sink.url cannot be used"),
                  "it %s", mistake);
}

void settings_check(struct compilation *c, const struct spec *spec)
{
    check_properties(c, &spec->source.properties);
    check_properties(c, &spec->sink.properties);
    struct ks_plain_text plain = ks_plain_text_find(spec->settings, &c->arena);
    if (plain.path)
        diag_error(c, spec_span(spec, plain.path), DIAG_PLAIN_TEXT, "%s", plain.message)->help =
            plain.help;
    logins_check(c, spec);
    if (is_literal(spec->source.registry.url))
        check_registry(c, spec->source.registry.url);
    if (is_literal(spec->sink.url))
        check_sink(c, spec);
}
