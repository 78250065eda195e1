/* Variables, quantities, and the settings that are made of them. */
#include <unistd.h>

#include "runtime/base/quantity.h"
#include "runtime/base/settings.h"
#include "tests/unit/unit.h"

static struct ks_arena arena;

/* The expansion, or the failure. */
static const char *expand(const char *text)
{
    struct ks_error error;
    struct ks_settings settings = {
        .list = &(struct ks_setting){0}, .arena = &arena, .error = &error};
    const char *result = ks_setting_expand(&settings, "sink.url", text, "orders");
    return settings.status == KS_OK ? result : ks_strdup(&arena, error.text);
}

TEST(variables_are_expanded_once)
{
    setenv("KS_SET", "a${KS_SET}", 1);
    setenv("KS_EMPTY", "", 1);
    CHECK_STR(expand("<${KS_SET}>$x"), "<a${KS_SET}>$x");
    CHECK_STR(expand("${KS_UNSET:-b}${KS_EMPTY:-c}${KS_UNSET:-}"), "bc");
    CHECK_STR(expand("${KS_UNSET:-${KS_EMPTY:-${topic}}-1}"), "orders-1");
    CHECK_STR(expand("$${KS_SET} ${topic}"), "${KS_SET} orders");
}

TEST(a_failure_names_option_and_variable)
{
    setenv("KS_EMPTY", "", 1);
    CHECK_STR(expand("${KS_UNSET}"), "sink.url: the variable KS_UNSET is not set");
    CHECK_HAS(expand("${KS_EMPTY}"), "KS_EMPTY is empty");
    CHECK_HAS(expand("${KS_UNSET"), "not closed");
    CHECK_HAS(expand("${KS_UNSET:x}"), "follows \":-\"");
    CHECK_HAS(expand("${file:/}"), "cannot read /: Is a directory");
}

TEST(a_file_is_read_anew_without_its_mark_and_line_break)
{
    char path[] = "/tmp/kspec-secret-XXXXXX";
    FILE *file = fdopen(mkstemp(path), "w");
    const char *text = ks_format(&arena, "${file:%s}", path);
    fputs("\xef\xbb\xbf one \r\n", file);
    fflush(file);
    CHECK_STR(expand(text), " one ");
    fputs("two\n", file);
    fflush(file);
    CHECK_STR(expand(text), " one \r\ntwo");
    CHECK_INT(ftruncate(fileno(file), 2 << 20), 0);
    CHECK_HAS(expand(text), "larger than 1 MiB");
    fclose(file);
    unlink(path);
}

TEST(lists_maps_and_ranges)
{
    static const struct ks_setting list[] = {
        {"topics", "a"},        {"topics", "${topic}"}, {"p.client.id", "x"},   {"px", "y"},
        {"workers", "${KS_N}"}, {"workers:range", "1"}, {"workers:range", "8"}, {0},
    };
    struct ks_error error;
    struct ks_settings settings = {.list = list, .arena = &arena, .error = &error};
    struct ks_strings topics = ks_setting_list(&settings, "topics");
    CHECK_STR(ks_join(&arena, &topics, " "), "a ${topic}");
    struct ks_properties map = ks_setting_map(&settings, "p");
    if (CHECK_INT(map.count, 1))
        CHECK_STR(map.items[0].path, "client.id");

    setenv("KS_N", " 8\r\n", 1);
    CHECK_INT(ks_setting_number(&settings, "workers"), 8);
    CHECK_INT(settings.status, KS_OK);
    setenv("KS_N", "0", 1);
    ks_setting_number(&settings, "workers");
    CHECK_INT(settings.status, KS_FAULT);
    CHECK_STR(error.text, "workers: 0 is not between 1 and 8");
}

static const char *in_folder(const char *folder, const char *path, const char *text)
{
    struct ks_error error;
    const struct ks_setting list[] = {{path, text}, {KS_SPEC_FOLDER, folder}, {0}};
    return ks_setting_text(&(struct ks_settings){.list = list, .arena = &arena, .error = &error},
                           path);
}

TEST(every_file_is_relative_to_the_spec)
{
    static const char *const files[] = {
        "source.registry.ca",
        "source.registry.cert",
        "sink.registry.key",
        "sink.tls.ca",
        "sink.tls.cert",
        "sink.tls.key",
        "source.properties.ssl.key.location",
        "sink.properties.https.ca.location",
        "source.properties.sasl.kerberos.keytab",
    };
    for (size_t i = 0; i < KS_COUNT(files); i++) {
        CHECK_STR(in_folder("specs/", files[i], "${KS_NONE:-a}"), "specs/a");
        CHECK_STR(in_folder("specs/", files[i], "/a"), "/a");
        CHECK_STR(in_folder("specs/", files[i], ""), "");
        CHECK_STR(in_folder(NULL, files[i], "a"), "a");
    }
    CHECK_STR(in_folder("specs/", "sink.registry.ca", "-----BEGIN"), "-----BEGIN");
    CHECK_STR(in_folder("specs/", "source.properties.ssl.ca.location", "probe"), "probe");
    CHECK_STR(in_folder("specs/", "source.properties.client.id", "a"), "a");
}

static int64_t parse(const struct ks_quantity *quantity, const char *text)
{
    int64_t value;
    return ks_quantity_parse(quantity, text, &value) ? value : -1;
}

TEST(quantities)
{
    CHECK_INT(parse(&ks_duration, "1.5 S"), 1500);
    CHECK_INT(parse(&ks_duration, "0"), 0);
    CHECK_INT(parse(&ks_duration, "50"), -1);
    CHECK_INT(parse(&ks_duration, "0.5ms"), -1);
    CHECK_INT(parse(&ks_duration, "1m 30s"), -1);
    CHECK_INT(parse(&ks_byte_size, "16mib"), 16 << 20);
    CHECK_INT(parse(&ks_byte_size, "16MB"), 16000000);
    CHECK_INT(parse(&ks_byte_size, "16M"), -1);
    CHECK_INT(parse(&ks_byte_size, "99999999999999999999999999999999999999999GiB"), INT64_MAX);
    CHECK_INT(parse(&ks_count, "20_000"), 20000);
    CHECK_INT(parse(&ks_count, "20,000"), -1);
    CHECK_INT(parse(&ks_count, "20.000"), -1);
    CHECK_INT(parse(&ks_count, "-1"), -1);
    CHECK_INT(parse(&ks_flag, "Yes"), 1);
    CHECK_INT(parse(&ks_flag, "FALSE"), 0);
    CHECK_INT(parse(&ks_flag, ""), -1);
}

TEST(what_is_printed_parses_back)
{
    const struct ks_quantity *quantities[] = {&ks_count, &ks_duration, &ks_byte_size};
    for (int i = 0; i < 3000; i++) {
        const struct ks_quantity *quantity = quantities[i % 3];
        int64_t value = (int64_t)unit_below(5000) * (i % 2 ? 60000 : 1 << unit_below(31));
        CHECK_INT(parse(quantity, ks_quantity_print(&arena, quantity, value)), value);
    }
}
