/* The manual names every option, with its default and its choices. */
#include <glob.h>

#include "compiler/spec/spec.h"
#include "compiler/transforms/transform.h"
#include "runtime/base/buffer.h"
#include "tests/unit/unit.h"

#define EVERY_PAGE "docs/{spec,guides/*,reference/*}.md"

static struct ks_arena arena;

static const char *read_pages(const char *pattern)
{
    struct ks_buffer text = {0};
    glob_t found = {0};
    CHECK_INT(glob(pattern, GLOB_BRACE, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        FILE *file = fopen(found.gl_pathv[i], "r");
        for (int byte; (byte = getc(file)) != EOF;)
            ks_putc(&text, byte);
        fclose(file);
    }
    globfree(&found);
    return ks_buffer_finish(&text, &arena);
}

/* As `word`, or as the end of `section.word`. */
static bool quotes(const char *text, const char *word)
{
    return strstr(text, ks_format(&arena, "`%s`", word)) ||
           strstr(text, ks_format(&arena, ".%s`", word));
}

static bool describes(const char *text, const struct option *option, bool with_default)
{
    bool all = quotes(text, option->name) || strstr(text, ks_format(&arena, "`%s: ", option->name));
    if (with_default && option->fallback)
        all &= quotes(text, option->fallback);
    for (const char *const *choice = option->choices; choice && *choice; choice++)
        all &= quotes(text, *choice) ||
               quotes(text, ks_format(&arena, "%s: %s", option->name, *choice));
    return all;
}

static bool has_row(const char *page, const struct option *option)
{
    for (size_t size; *page; page += size + (page[size] == '\n')) {
        size = strcspn(page, "\n");
        if (*page == '|' && describes(ks_strndup(&arena, page, size), option, true))
            return true;
    }
    return false;
}

/* An option of only some other sink may be on that sink's page. */
static void check_rows(const char *reference, const char *manual, const struct option *table)
{
    for (const struct option *option = table; option->name; option++) {
        bool is_general = option_is_for(option, TAKES_SERVER | TAKES_TABLES | TAKES_DELIVERY);
        if (!has_row(is_general ? reference : manual, option))
            FAIL("docs/spec.md needs a row with `%s`, its default and its choices", option->name);
        if (option->options)
            check_rows(is_general ? reference : manual, manual, option->options);
    }
}

TEST(the_reference_has_a_row_for_every_option)
{
    const char *reference = read_pages("docs/spec.md"), *manual = read_pages(EVERY_PAGE);
    check_rows(reference, manual, spec_options);
    check_rows(reference, manual, route_options);
}

TEST(every_transform_is_described)
{
    const char *page = read_pages("docs/reference/transforms.md"), *manual = read_pages(EVERY_PAGE);
    for (const struct transform_kind *const *kind = transform_kinds; *kind; kind++) {
        if (!quotes(page, (*kind)->name))
            FAIL("docs/reference/transforms.md does not name `%s`", (*kind)->name);
        for (const struct option *option = (*kind)->options; option && option->name; option++)
            if (!describes(manual, option, false))
                FAIL("no page describes `%s` of %s", option->name, (*kind)->name);
    }
}
