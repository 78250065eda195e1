/* timestamp_router: puts the record's timestamp into its topic, for a table per day or month. */
#include <string.h>

#include "compiler/transforms/date_pattern.h"
#include "compiler/transforms/transform.h"
#include "runtime/base/variable.h"

struct router {
    struct text topic_format, timestamp_format;
    struct ks_pieces pieces;
    struct date_pattern pattern;
};

static const struct option options[] = {
    {OPTION(router, topic_format, TEXT, "the new topic, with ${topic} and ${timestamp}"),
     .flags = OPTION_PATTERN, .fallback = "${topic}-${timestamp}"},
    {OPTION(router, timestamp_format, TEXT, "a Java date pattern for ${timestamp}"),
     .fallback = "yyyyMMdd"},
    {0},
};

static bool is_timestamp(const struct ks_piece *piece)
{
    return piece->kind == KS_PIECE_ENVIRONMENT && !piece->fallback &&
           strcmp(piece->text, "timestamp") == 0;
}

static void prepare(struct compilation *c, const struct node *node, void *given)
{
    (void)node;
    struct router *router = given;
    router->pattern = date_pattern_compile(c, router->timestamp_format);
    if (router->pattern.layout)
        date_pattern_check_printing(c, &router->pattern);
    router->pieces = ks_variable_split(&c->arena, router->topic_format.value);
    ks_each(piece, &router->pieces)
        if (piece->kind != KS_PIECE_TEXT && piece->kind != KS_PIECE_TOPIC && !is_timestamp(piece))
            diag_error(c, node_span_within(router->topic_format.node, piece->start, piece->end),
                       DIAG_MISPLACED_VARIABLE, "topic_format holds only ${topic} and ${timestamp}")
                ->help = "other variables can stand in sink.table, as in ${PREFIX}${topic}";
}

static const struct expr *timestamp_text(const struct rewrite *rewrite, const struct router *router)
{
    struct compilation *c = rewrite->c;
    const struct expr *at = rewrite->record->timestamp;
    at = expr_call_on_null(c, rewrite->span, type_nullable(c, at->type, false),
                           "ks_required_timestamp", at);
    return expr_call(c, rewrite->span, type_of(TYPE_STRING), "ks_timestamp_format", at,
                     expr_unit(c, at->type->unit), expr_string(c, router->pattern.layout));
}

static void apply(const struct rewrite *rewrite, const void *given)
{
    struct compilation *c = rewrite->c;
    const struct router *router = given;
    const struct expr *topic = NULL;
    ks_each(piece, &router->pieces) {
        const struct expr *text = rewrite->record->topic;
        if (piece->kind != KS_PIECE_TOPIC)
            text =
                is_timestamp(piece) ? timestamp_text(rewrite, router) : expr_string(c, piece->text);
        topic = topic ? expr_call(c, rewrite->span, type_of(TYPE_STRING), "ks_extend_topic", topic,
                                  text)
                      : text;
    }
    rewrite->record->topic = topic;
}

const struct transform_kind timestamp_router_transform = {
    .name = "timestamp_router",
    .help = "puts the record's timestamp into the topic",
    .flags = TRANSFORM_ON_TOMBSTONES,
    .options = options,
    .size = sizeof(struct router),
    .prepare = prepare,
    .apply = apply,
};
