/* With a list, the record goes through the transforms once for each name, as if that were a topic
 * which the spec spells out. So each table is planned, checked and locked as any other is.
 *
 * With a pattern, the name is known only at run time, as one from timestamp_router is. A name that
 * no table could have would stop the program there, and one of kspec's own tables would be written
 * to. So a second pattern makes bad records of those first. */
#include "compiler/plan/route_by.h"

#include <strings.h>

#include "compiler/expr/cast.h"
#include "compiler/expr/condition.h"
#include "compiler/plan/unchanged.h"
#include "compiler/sql/sql.h"
#include "runtime/base/buffer.h"

enum {
    LONGEST_TOPIC = 249
};

static const char TOPIC[] = "${topic}";

static const struct step *lower_named(struct lowering *l, struct record row,
                                      const struct expr *topic)
{
    l->forks = 0;
    row.topic = topic;
    return lower_transforms(l, row);
}

static const struct step *lower_listed(struct lowering *l, struct record row, const char *field)
{
    struct compilation *c = l->c;
    const struct texts *names = &l->route->spec->route_by.one_of;
    const struct step **ways = ks_new_array(&c->arena, const struct step *, names->count);
    for (size_t i = 0; i < names->count; i++)
        ways[i] = lower_named(l, row, expr_string(c, names->items[i].value));

    const struct step *step = step_refuse(c, field, "it is none of the names in `route_by.one_of`");
    for (size_t i = names->count; i-- > 0;)
        step = step_if(c, names->items[i].node->span, lower_topic_is(l, &names->items[i], row.name),
                       ways[i], step);
    return step;
}

/* Rules out the name with which `form` would spell `taken`. */
static void rule_out(struct ks_buffer *pattern, const char *form, const char *taken)
{
    const char *hole = strstr(form, TOPIC);
    if (!hole || !taken)
        return;
    const char *end = hole + strlen(TOPIC);
    size_t before = (size_t)(hole - form), after = strlen(end), size = strlen(taken);
    if (before + after < size && strncasecmp(form, taken, before) == 0 &&
        strcasecmp(end, taken + size - after) == 0 && !strchr(taken, '\\'))
        ks_printf(pattern, "(?!(?i)\\Q%.*s\\E$)", (int)(size - before - after), taken + before);
}

static size_t room_in(struct lowering *l, const char *form)
{
    const struct target *target = l->plan->target;
    size_t most = target->has_tables ? target->max_identifier : LONGEST_TOPIC;
    size_t rest = strlen(table_name_for(l->c, l->plan, form, expr_string(l->c, "")));
    return rest < most ? most - rest : 1;
}

static const char *usable_names(struct lowering *l, const char *form)
{
    const struct spec *spec = l->plan->spec;
    struct ks_buffer pattern = {0};
    if (l->plan->target->has_tables) {
        rule_out(&pattern, form, "kspec_offsets");
        rule_out(&pattern, form, spec->errors.table.value);
    } else if (!spec->sink.brokers.value) {
        rule_out(&pattern, form, spec->errors.topic.value);
        ks_each(topic, &spec->source.topics)
            rule_out(&pattern, form, topic->value);
    }
    ks_printf(&pattern, "(?!\\.\\.?$|__)[A-Za-z0-9._-]{1,%zu}", room_in(l, form));
    return ks_buffer_finish(&pattern, &l->c->arena);
}

static const struct step *only_matching(struct lowering *l, const struct expr *name,
                                        const char *pattern, const struct step *step,
                                        const struct step *refusal)
{
    struct compilation *c = l->c;
    struct span span = l->route->spec->route_by.pattern.node->span;
    return step_if(c, span,
                   expr_call(c, span, type_of(TYPE_BOOLEAN), "ks_text_matches", name,
                             expr_string(c, pattern), expr_immediate(c, true)),
                   step, refusal);
}

static const struct step *lower_matched(struct lowering *l, struct record row, const char *field)
{
    struct compilation *c = l->c;
    const struct spec_route *route = l->route->spec;
    const char *form = strstr(route->table.value, TOPIC) ? route->table.value : route->schema.value;
    const char *cause =
        ks_format(&c->arena,
                  "it cannot be a name, which has up to %zu letters, digits, \".\", "
                  "\"_\" and \"-\", and is none that kspec or Kafka uses itself",
                  room_in(l, form));
    const struct step *step = lower_named(l, row, expr_present(c, row.name));
    step = only_matching(l, row.name, usable_names(l, form), step, step_refuse(c, field, cause));
    return only_matching(l, row.name, route->route_by.pattern.value, step,
                         step_refuse(c, field, "it does not match `route_by.pattern`"));
}

const struct step *lower_route_by(struct lowering *l, const struct record *arrived,
                                  struct record row)
{
    struct compilation *c = l->c;
    const struct spec_route_by *given = &l->route->spec->route_by;
    const struct step *unwritten = row.is_tombstone ? lower_unwritten(l, &row) : NULL;
    if (unwritten)
        return unwritten;

    row.name = cast_to(c, sql_value(c, l->route->route_by, arrived), type_of(TYPE_STRING),
                       given->name->span);
    const char *field = expr_origin(row.name) ? expr_origin(row.name) : "$value";
    const struct step *nameless = step_refuse(
        c, field,
        row.is_tombstone ? "the tombstone does not show where its row went; have `route_by` read "
                           "the key or a header, or set `tombstones: skip`"
                         : "it is null, and `route_by` needs a name");
    if (row.name->kind == EXPR_NULL)
        return nameless;
    const struct step *step = (given->one_of.count ? lower_listed : lower_matched)(l, row, field);
    return refuse_unchanged(
        c, arrived, row.name,
        step_if(c, given->name->span, expr_is_null(c, row.name), nameless, step));
}
