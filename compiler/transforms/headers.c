/* header_from, insert_header and drop_headers. What they leave is what $headers reads. */
#include "compiler/expr/lookup.h"
#include "compiler/expr/variable.h"
#include "compiler/transforms/connect_text.h"
#include "compiler/transforms/edit.h"

enum operation {
    MOVE,
    COPY,
};

struct header_from {
    struct texts fields, headers;
    struct number operation;
};

static const struct option from_options[] = {
    {OPTION(header_from, fields, TEXTS, "the fields to take"),
     .flags = OPTION_REQUIRED | OPTION_COMMAS | OPTION_REPEATS},
    {OPTION(header_from, headers, TEXTS, "a header's name for each field"),
     .flags = OPTION_REQUIRED | OPTION_COMMAS | OPTION_REPEATS},
    {OPTION(header_from, operation, CHOICE, "move, which drops the fields, or copy"),
     .flags = OPTION_REQUIRED, OPTION_CHOICES("move", "copy")},
    {0},
};

/* With no value, drops the headers of that name. */
static void edit_header(const struct rewrite *rewrite, const char *name, const struct expr *value)
{
    ks_push(&rewrite->c->arena, &rewrite->record->header_edits, {name, value});
}

static void prepare_from(struct compilation *c, const struct node *node, void *given)
{
    const struct header_from *from = given;
    if (from->fields.count != from->headers.count)
        diag_error(c, node_label(node), DIAG_OPTION_CONFLICT,
                   "fields has %zu names, and headers has %zu", from->fields.count,
                   from->headers.count)
            ->help = "name one header for each field, in the same order";
}

static void drop_fields(const struct rewrite *rewrite, const struct texts *names)
{
    struct edit edit;
    if (!edit_begin(&edit, rewrite))
        return;
    ks_each(name, names) {
        struct field *field = edit_find(&edit, *name);
        if (field)
            field->value = NULL;
    }
    struct fields kept = {0};
    ks_each(field, &edit.fields)
        if (field->value)
            ks_push(&rewrite->c->arena, &kept, *field);
    edit.fields = kept;
    edit_finish(&edit);
}

static void apply_from(const struct rewrite *rewrite, const void *given)
{
    struct compilation *c = rewrite->c;
    const struct header_from *from = given;
    if (!edit_has_fields(rewrite))
        return;
    for (size_t i = 0; i < from->fields.count; i++) {
        struct text name = from->fields.items[i];
        const struct expr *value = lookup_field(c, *rewrite->part, name.value, name.node->span);
        if (value)
            edit_header(rewrite, from->headers.items[i].value,
                        connect_text(c, value, name.node->span));
    }
    if (from->operation.value == MOVE)
        drop_fields(rewrite, &from->fields);
}

const struct transform_kind header_from_transform = {
    .name = "header_from",
    .help = "moves or copies fields into headers",
    .flags = TRANSFORM_HAS_PART,
    .options = from_options,
    .size = sizeof(struct header_from),
    .prepare = prepare_from,
    .apply = apply_from,
};

struct insert_header {
    struct text header, value_literal;
    const struct expr *value;
};

static const struct option insert_options[] = {
    {OPTION(insert_header, header, TEXT, "the header's name"), .flags = OPTION_REQUIRED},
    {OPTION(insert_header, value_literal, TEXT, "its text"),
     .flags = OPTION_REQUIRED | OPTION_EMPTY | OPTION_VARIABLES},
    {0},
};

static void prepare_insert(struct compilation *c, const struct node *node, void *given)
{
    (void)node;
    struct insert_header *insert = given;
    insert->value = variable_text(c, insert->value_literal.value, insert->value_literal.node->span);
}

static void apply_insert(const struct rewrite *rewrite, const void *given)
{
    const struct insert_header *insert = given;
    edit_header(rewrite, insert->header.value, insert->value);
}

const struct transform_kind insert_header_transform = {
    .name = "insert_header",
    .help = "adds a header",
    .flags = TRANSFORM_ON_TOMBSTONES,
    .options = insert_options,
    .size = sizeof(struct insert_header),
    .prepare = prepare_insert,
    .apply = apply_insert,
};

struct drop_headers {
    struct texts headers;
};

static const struct option drop_options[] = {
    {OPTION(drop_headers, headers, TEXTS, "the names of the headers to drop"),
     .flags = OPTION_REQUIRED | OPTION_SHORTHAND | OPTION_COMMAS},
    {0},
};

static void apply_drop(const struct rewrite *rewrite, const void *given)
{
    const struct drop_headers *drop = given;
    ks_each(name, &drop->headers)
        edit_header(rewrite, name->value, NULL);
}

const struct transform_kind drop_headers_transform = {
    .name = "drop_headers",
    .help = "drops headers",
    .flags = TRANSFORM_ON_TOMBSTONES,
    .options = drop_options,
    .size = sizeof(struct drop_headers),
    .apply = apply_drop,
};
