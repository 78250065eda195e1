/* Reading YAML and specs, where a case folder could not show it: encodings, limits and settings. */
#include "compiler/check/spec_read.h"
#include "compiler/spec/spec.h"
#include "runtime/base/buffer.h"
#include "runtime/base/settings.h"
#include "tests/unit/unit.h"

#define SOURCE "source: {brokers: b, topics: t, value: string}\n"
#define SINK "sink: {dialect: postgres, url: u}\n"

static struct compilation c;

static const struct source *source_of(const char *text, size_t size)
{
    c.diagnostics.count = 0;
    return ks_copy(&c.arena, &(struct source){"specs/a.b.yaml", text, size}, sizeof(struct source));
}

static const struct node *yaml(const char *text)
{
    return node_from_yaml(&c, source_of(text, strlen(text)));
}

static int first_code(void)
{
    return c.diagnostics.count ? (int)c.diagnostics.items[0]->code : 0;
}

static const char *text_at(struct span span)
{
    return ks_strndup(&c.arena, span.source->text + span.start, span.end - span.start);
}

static void check_greeting(const struct node *root)
{
    const struct node *value = node_get(root, "b");
    if (!value) {
        FAIL("no b, and diagnostic %d", first_code());
        return;
    }
    int line, column;
    span_position(value->span, &line, &column);
    CHECK_STR(text_at(value->span), "é😀");
    CHECK_INT(line * 100 + column, 204);
}

TEST(files_as_editors_save_them)
{
    check_greeting(yaml("\xef\xbb\xbf"
                        "a: ü\r\nb: é😀\r\n\r\n"));
    check_greeting(yaml("a: 1\rb: é😀"));
    check_greeting(yaml("---\nb: é😀\n---\n# nothing\n"));
    CHECK(!yaml("a: caf\xe9\n") && first_code() == DIAG_ENCODING);
}

TEST(merged_entries_give_way)
{
    const struct node *map =
        node_get(yaml("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}"), "c");
    struct ks_strings entries = {0};
    ks_each(pair, &map->pairs)
        ks_push(&c.arena, &entries,
                ks_format(&c.arena, "%s%s", pair->key->text, pair->value->text));
    CHECK_STR(ks_join(&c.arena, &entries, " "), "y1 z2 x3");
}

/* Each list holds the one before it `times` times. */
static const char *aliases(int levels, int times)
{
    struct ks_buffer out = {0};
    ks_puts(&out, "- &a0 x\n");
    for (int level = 1; level <= levels; level++) {
        ks_printf(&out, "- &a%d [", level);
        for (int i = 0; i < times; i++)
            ks_printf(&out, "*a%d, ", level - 1);
        ks_puts(&out, "]\n");
    }
    return ks_buffer_finish(&out, &c.arena);
}

TEST(size_and_depth_are_bounded)
{
    CHECK(yaml(aliases(4, 10)) && yaml(aliases(60, 1)));
    CHECK(!yaml(aliases(30, 10)) && first_code() == DIAG_TOO_LARGE);
    CHECK(!yaml(aliases(70, 1)) && first_code() == DIAG_TOO_LARGE);
    CHECK(!yaml(memset(ks_alloc(&c.arena, 100001), '[', 100000)) && first_code() == DIAG_TOO_LARGE);
    CHECK(!yaml(ks_format(&c.arena, "%2000000d", 1)) && first_code() == DIAG_TOO_LARGE);
    CHECK(!yaml("&a [*a]") && first_code() == DIAG_BAD_ALIAS);
}

/* The source of the word "here" in the scalar. */
static const char *source_of_word(const char *text)
{
    const struct node *scalar = node_get(yaml(text), "a");
    size_t start = (size_t)(strstr(scalar->text, "here") - scalar->text);
    return text_at(node_span_within(scalar, start, start + 4));
}

TEST(places_inside_scalars)
{
    CHECK_STR(source_of_word("a: &x one\n  two here three"), "here");
    CHECK_STR(source_of_word("a: 'it''s ''here'''"), "here");
    CHECK_STR(source_of_word("a: \"\\u00e9\\n\\\n  h\\x65re\\\"\""), "h\\x65re");
    CHECK_STR(source_of_word("a: >- # there\r\n  one\r\n\r\n  here\r\n"), "here");
    CHECK_STR(source_of_word("a: |\n  here\n"), "here");
}

static const struct spec *spec_of(const char *text)
{
    return spec_read(&c, source_of(text, strlen(text)));
}

TEST(settings_hold_defaults_and_unresolved_variables)
{
    const struct spec *spec = spec_of("source:\n  brokers: [a, '${B}']\n  topics: x, y\n"
                                      "  value: STRING\n  start: Latest\n" SINK
                                      "runtime: {workers: '${W:-2}', batch: {linger: 0.5s}}");
    if (!spec) {
        FAIL("%s", c.diagnostics.items[0]->message);
        return;
    }
    struct ks_buffer out = {0};
    for (const struct ks_setting *setting = spec->settings; setting->path; setting++)
        ks_printf(&out, " %s=%s", setting->path, setting->text);
    const char *all = ks_buffer_finish(&out, &c.arena);
    CHECK_HAS(all, " source.brokers=a,${B} source.topics=x source.topics=y ");
    CHECK_HAS(all, " source.group=kspec-a.b source.start=latest ");
    CHECK_HAS(all, " source.key.format=bytes ");
    CHECK_HAS(all, " source.value.format=string ");
    CHECK_HAS(all, " sink.create=false ");
    CHECK_HAS(all, " runtime.workers=${W:-2} runtime.workers:range=1 ");
    CHECK_HAS(all, " runtime.batch.records=40000 runtime.batch.linger=500ms");
    CHECK_STR(text_at(spec_span(spec, "runtime.batch.linger")), "0.5s");
    CHECK_STR(text_at(spec_span(spec, "runtime.batch.bytes")), "batch");
}

static bool is_refused(const char *text)
{
    const struct spec *spec = spec_of(text);
    if (CHECK(spec))
        spec_refuse_secrets(&c, spec);
    return first_code() == DIAG_LITERAL_SECRET;
}

static bool sink_is_refused(const char *options)
{
    return is_refused(ks_format(&c.arena, SOURCE "sink: {dialect: postgres, %s}", options));
}

static bool source_is_refused(const char *options)
{
    return is_refused(
        ks_format(&c.arena, SINK "source: {brokers: b, topics: t, value: string, %s}", options));
}

TEST(literal_secrets_are_found)
{
    CHECK(sink_is_refused("url: u, password: x"));
    CHECK(sink_is_refused("url: u, password: '${A:-${B:-x}}'"));
    CHECK(sink_is_refused("url: 'postgres://u:x@h/d'"));
    CHECK(sink_is_refused("url: '${URL:-postgres://u:x@h/d}'"));
    CHECK(sink_is_refused("url: 'postgres://h/d?user=u&password=x'"));
    CHECK(sink_is_refused("url: \"host=h password = 'x y'\""));
    CHECK(source_is_refused("registry: 'https://u:x@h'"));
    CHECK(source_is_refused("registry: {url: h, token: x}"));
    CHECK(source_is_refused("properties: {sasl.password: x}"));
    CHECK(source_is_refused("properties: {ssl.key.pem: x}"));
    CHECK(is_refused(SOURCE SINK "# url: postgres://u:x@h/d\r\n"));
    CHECK(is_refused(SOURCE SINK "name: a # password: x"));

    CHECK(
        !sink_is_refused("url: 'postgres://u@h:5432/d?application_name=a@b', password: '${A:-}'"));
    CHECK(!sink_is_refused("url: 'postgres://${U:-u}:${file:/run/pw}@h:5432/d'"));
    CHECK(!sink_is_refused("url: 'host=h password=${A} user=u passfile=/x'"));
    CHECK(!is_refused(SOURCE SINK "# password: ${A}\n# The token: ask your admin.\n"));
    CHECK(!source_is_refused("properties: {sasl.username: u, sasl.password: '${A}'}"));
}

TEST(damaged_specs_are_read_or_explained)
{
    static const char whole[] = SOURCE SINK "errors: &e\n  action: \"skip\"\nruntime:\n"
                                            "  batch: {<<: *e, records: '${N:-5}'}\n";
    static const char symbols[] = "{}[],:&*!|>'\"$#-?\\ \t\r\n\xc3\xa9";
    for (int round = 0; round < 3000; round++) {
        char *text =
            ks_strndup(&c.arena, whole, round % 3 ? sizeof whole - 1 : 1 + unit_below(150));
        for (int i = 0; i <= round % 4; i++)
            text[unit_below(strlen(text))] = symbols[unit_below(sizeof symbols - 1)];
        CHECK(!spec_of(text) == (diag_error_count(&c) > 0));
        struct ks_buffer out = {0};
        diag_print(&c, false, &out);
        ks_buffer_free(&out);
        ks_arena_free(&c.arena);
        c = (struct compilation){0};
    }
}
