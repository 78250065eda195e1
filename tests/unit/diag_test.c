/* How diagnostics are printed. The cases show what each one says. */
#include <jansson.h>

#include "compiler/diag/compilation.h"
#include "runtime/base/buffer.h"
#include "tests/unit/unit.h"

static struct compilation c;

/* Starts anew with an error at the first `part` of the text. */
static struct diagnostic *error_at(const char *text, const char *part)
{
    struct source *source = ks_new(&c.arena, struct source);
    *source = (struct source){"a, b.yaml", text, strlen(text)};
    size_t start = (size_t)(strstr(text, part) - text);
    c.diagnostics.count = 0;
    return diag_error(&c, (struct span){source, start, start + strlen(part)}, DIAG_UNKNOWN_FIELD,
                      "100%% \"wrong\"");
}

static const char *printed(enum diag_format format, bool colour)
{
    struct ks_buffer out = {0};
    diag_print_as(&c, format, colour, &out);
    return ks_buffer_finish(&out, &c.arena);
}

static const char *excerpt(const char *text, const char *part)
{
    error_at(text, part);
    return strchr(printed(DIAG_AS_TEXT, false), '\n') + 1;
}

TEST(text_has_place_excerpt_note_and_help)
{
    c.at_version = "version 3 of orders-value";
    error_at("a: 1\r\né: totl\r\n", "totl")->help = "one\ntwo";
    c.at_version = NULL;
    CHECK_STR(printed(DIAG_AS_TEXT, false), "a, b.yaml:2:4: error[K0200]: 100% \"wrong\"\n"
                                            "   2 | é: totl\n"
                                            "     |    ^^^^\n"
                                            "note: in version 3 of orders-value\n"
                                            "help: one\n"
                                            "      two\n");
    CHECK_HAS(printed(DIAG_AS_TEXT, true), "\033[1;31m^^^^\033[0m");
}

TEST(carets_stay_under_their_text)
{
    CHECK_STR(excerpt("\xef\xbb\xbf\tx", "x"), "   1 |     x\n     |     ^\n");
    CHECK_STR(excerpt("名前: 名", ": 名"), "   1 | 名前: 名\n     |     ^^^^\n");
    CHECK_STR(excerpt("\033x\nyz", "x\ny"), "   1 | \\u001bx\n     |       ^\n");
    CHECK_STR(excerpt(ks_format(&c.arena, "%0500dx%0500d", 0, 0), "x"),
              ks_format(&c.arena, "   1 | ...%060dx%099d...\n     | %63s^\n", 0, 0, ""));
}

TEST(excerpts_hide_passwords)
{
    CHECK_HAS(excerpt("url: postgres://ann:p@ss@db/x", "url"), "//ann:****@db/x\n");
    CHECK_HAS(excerpt("url: host=db password='a b' user=ann", "url"), "password='***' user=ann\n");
    CHECK_HAS(excerpt("r: {token: abc, url: x}", "url"), "{token: ***, url: x}\n");
    CHECK_HAS(excerpt("  sasl.password: a, b", "sasl"), "sasl.password: ****\n");
    CHECK_HAS(excerpt("password:abc", "pass"), "password:***\n");
    CHECK_HAS(excerpt("password: ${PW:-abc}", "pass"), "${PW:-***}\n");
    CHECK_HAS(excerpt("url: pg://${U:-ann}:${PW}@db:5432", "url"),
              "pg://${U:-ann}:${PW}@db:5432\n");
}

TEST(they_come_once_and_in_source_order)
{
    struct span late = error_at("early late", "late")->span;
    diag_warning(&c, (struct span){late.source, 0, 5}, DIAG_OPTION_UNUSED, "first");
    diag_error(&c, late, DIAG_UNKNOWN_FIELD, "100%% \"wrong\"");
    CHECK_STR(printed(DIAG_AS_GITHUB, false),
              "::warning file=a%2C b.yaml,line=1,col=1,title=K0016::first\n"
              "::error file=a%2C b.yaml,line=1,col=7,title=K0200::100%25 \"wrong\"\n");
}

TEST(json_has_the_documented_members)
{
    const char *file, *severity, *code, *message, *help;
    int line, column;
    error_at("a\nb c", "c")->help = "x\ny";
    json_t *list = json_loads(printed(DIAG_AS_JSON, false), 0, NULL);
    if (CHECK_INT(json_unpack(list, "[{ss si si ss ss ss ss !}!]", "file", &file, "line", &line,
                              "column", &column, "severity", &severity, "code", &code, "message",
                              &message, "help", &help),
                  0))
        CHECK_STR(ks_format(&c.arena, "%s %d %d %s %s %s %s", file, line, column, severity, code,
                            message, help),
                  "a, b.yaml 2 3 error K0200 100% \"wrong\" x\ny");
    json_decref(list);
    c.diagnostics.count = 0;
    CHECK_STR(printed(DIAG_AS_JSON, false), "[]\n");
}

TEST(sarif_locates_each_result)
{
    const char *rule, *uri;
    int line;
    error_at("a\nb c", "c");
    json_t *log = json_loads(printed(DIAG_AS_SARIF, false), 0, NULL);
    if (CHECK_INT(json_unpack(log, "{s[{s[{ss s[{s{s{ss} s{si}}}]}]}]}", "runs", "results",
                              "ruleId", &rule, "locations", "physicalLocation", "artifactLocation",
                              "uri", &uri, "region", "startLine", &line),
                  0))
        CHECK_STR(ks_format(&c.arena, "%s %s %d", rule, uri, line), "K0200 a%2C%20b.yaml 2");
    json_decref(log);
}

static const char *closest(const char *name)
{
    const char *names[] = {"id", "total", "timestamp_router", "topics", "topics_regex"};
    const char *found = diag_closest(name, &(struct ks_strings){names, KS_COUNT(names), 0});
    return found ? found : "";
}

TEST(suggestions)
{
    CHECK_STR(closest("totl"), "total");
    CHECK_STR(closest("ttoal"), "total");
    CHECK_STR(closest("TimestampRouter"), "timestamp_router");
    CHECK_STR(closest("topic"), "topics");
    CHECK_STR(closest("ID"), "id");
    CHECK_STR(closest("at"), "");
}
