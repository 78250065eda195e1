#include "compiler/sample/expectation.h"

#include <string.h>
#include <strings.h>

#include "runtime/codecs/calendar.h"
#include "runtime/codecs/decimal.h"

struct written_test {
    struct text name;
    const struct node *given, *expect;
};

const struct option test_options[] = {
    {OPTION(written_test, name, TEXT, "what the test shows"), .flags = OPTION_PATTERN},
    {OPTION(written_test, given, NODE, "records, as in `--input`"), .flags = OPTION_REQUIRED},
    {OPTION(written_test, expect, NODE, "their writes, in order"), .flags = OPTION_REQUIRED},
    {0},
};

struct expectation {
    struct text op, schema, table, error;
    const struct node *row;
};

const struct option expectation_options[] = {
    {OPTION(expectation, op, TEXT, "the kind of write, or error for a bad record")},
    {OPTION(expectation, schema, TEXT, "the table's schema"), .flags = OPTION_PATTERN},
    {OPTION(expectation, table, TEXT, "the table"), .flags = OPTION_PATTERN},
    {OPTION(expectation, row, NODE, "some of the row's columns")},
    {OPTION(expectation, error, TEXT, "a part of a bad record's message"), .flags = OPTION_PATTERN},
    {0},
};

static struct nodes items_of(struct compilation *c, const struct node *node)
{
    struct nodes items = {0};
    if (node && (node->kind == NODE_MAP || node->kind == NODE_SCALAR))
        ks_push(&c->arena, &items, node);
    else if (node)
        ks_each(item, &node->items)
            ks_push(&c->arena, &items, *item);
    return items;
}

static void check_expectation(struct compilation *c, const struct node *node)
{
    struct expectation expected = {0};
    options_read(c, expectation_options, node, "an expectation", &expected);
    if (expected.row && expected.row->kind != NODE_MAP)
        diag_error(c, expected.row->span, DIAG_OPTION_KIND, "row takes a mapping, but has %s",
                   node_describe(expected.row))
            ->help = "write `row: {column: value}`";
}

struct tests tests_read(struct compilation *c, const struct spec *spec)
{
    struct tests tests = {0};
    struct nodes items = items_of(c, spec->tests);
    ks_each(item, &items) {
        struct written_test written = {0};
        if (!options_read(c, test_options, *item, "a test", &written) || !written.expect)
            continue;
        const char *name = written.name.value;
        struct test test = {name ? name : ks_format(&c->arena, "test %zu", tests.count + 1),
                            node_label(written.expect), items_of(c, written.given),
                            items_of(c, written.expect)};
        ks_each(expected, &test.expect)
            check_expectation(c, *expected);
        ks_push(&c->arena, &tests, test);
    }
    return tests;
}

static const char *text_of(struct compilation *c, const struct node *node)
{
    const struct span *span = &node->span;
    return ks_strndup(&c->arena, span->source->text + span->start, span->end - span->start);
}

static bool same_number(const struct node *a, const struct node *b)
{
    struct ks_decimal first, second;
    return !ks_decimal_parse(a->text, a->size, &first) &&
           !ks_decimal_parse(b->text, b->size, &second) && ks_decimal_compare(&first, &second) == 0;
}

/* A test need not know whether the column of a time in UTC has a zone. */
static bool lacks_only_z(const struct node *expected, const struct node *actual)
{
    return actual->size == expected->size + 1 && actual->text[expected->size] == 'Z' &&
           memcmp(expected->text, actual->text, expected->size) == 0 &&
           !ks_parse_timestamp(actual->text, actual->size, KS_MICROS, &(int64_t){0});
}

/* YAML needs no quotes around text, so only quotes around a number or a boolean count. */
static bool same_scalar(const struct node *expected, const struct node *actual)
{
    if (lacks_only_z(expected, actual))
        return true;
    if (actual->quoted)
        return expected->size == actual->size &&
               memcmp(expected->text, actual->text, actual->size) == 0;
    return !expected->quoted &&
           (strcasecmp(expected->text, actual->text) == 0 || same_number(expected, actual));
}

static bool same_value(const struct node *expected, const struct node *actual)
{
    return node_equals(expected, actual, same_scalar);
}

struct comparison {
    struct compilation *c;
    const struct test *test;
    const char *outcome;
};

static void differ(const struct comparison *k, struct span span, const char *how)
{
    diag_help(k->c, diag_error(k->c, span, DIAG_TEST_FAILED, "%s: %s", k->test->name, how),
              "what happened: %s", k->outcome);
}

static bool compare_member(const struct comparison *k, const struct node_pair *expected,
                           const struct node *object, const char *kind)
{
    const char *name = expected->key->text;
    const struct node *actual = node_get(object, name);
    if (same_value(expected->value, actual))
        return true;
    if (actual)
        differ(k, expected->value->span,
               ks_format(&k->c->arena, "%s%s is %s", kind, name, text_of(k->c, actual)));
    else
        differ(k, expected->key->span, ks_format(&k->c->arena, "there is no %s%s", kind, name));
    return false;
}

static void compare_outcome(const struct comparison *k, const struct node *expected)
{
    struct source *text = ks_new(&k->c->arena, struct source);
    *text = (struct source){"the outcome", k->outcome, strlen(k->outcome)};
    const struct node *actual = node_from_json(k->c, (struct span){text, 0, text->size});
    const struct node *error = node_get(actual, "error"), *wanted = node_get(expected, "error");
    if (error && !wanted && !node_get(expected, "op")) {
        differ(k, node_label(expected), "this is a bad record");
        return;
    }
    ks_each(pair, &expected->pairs)
        if (pair->value->kind == NODE_SCALAR && pair->value != wanted &&
            !compare_member(k, pair, actual, ""))
            return;
    if (wanted && !(error && strstr(error->text, wanted->text)))
        differ(k, wanted->span, error ? "the error is another" : "there is no error");

    const struct node *row = node_get(expected, "row");
    if (row)
        ks_each(column, &row->pairs)
            compare_member(k, column, node_get(actual, "row"), "column ");
}

void test_compare(struct compilation *c, const struct test *test, const struct ks_strings *outcomes)
{
    struct comparison k = {c, test, NULL};
    for (size_t i = 0; i < outcomes->count && i < test->expect.count; i++) {
        k.outcome = outcomes->items[i];
        compare_outcome(&k, test->expect.items[i]);
    }
    if (outcomes->count > test->expect.count) {
        k.outcome = outcomes->items[test->expect.count];
        differ(&k, test->span,
               ks_format(&c->arena, "there are %zu writes, not %zu", outcomes->count,
                         test->expect.count));
    } else if (outcomes->count < test->expect.count) {
        k.outcome =
            "nothing more; a filter, a route or `tombstones: skip` may have taken the record";
        differ(&k, node_label(test->expect.items[outcomes->count]), "this write is not made");
    }
}
