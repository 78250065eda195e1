#include "compiler/targets/tile38/template.h"

#include <string.h>
#include <strings.h>

#include "compiler/expr/variable.h"

#define SPACE " \t\r\n"

static const char GRAMMAR[] =
    "write `key id [FIELD name value]... [EX seconds] [NX|XX]`, then one of `POINT lat lon [z]`,\n"
    "`BOUNDS minlat minlon maxlat maxlon`, `HASH geohash`, `OBJECT geojson` and `STRING text`";

struct command {
    struct text set;
    struct number expire;
};

const struct option template_options[] = {
    {OPTION(command, set, TEXT, "the arguments of SET, with event.a.b for a field"),
     .flags = OPTION_REQUIRED | OPTION_SHORTHAND},
    {OPTION(command, expire, DURATION, "how long the object lives"), .min = 1,
     .max = 4000000000000},
    {0},
};

enum clause_kind {
    CLAUSE_FIELD,
    CLAUSE_EXPIRY,
    CLAUSE_CONDITION,
    CLAUSE_OBJECT,
    CLAUSE_KINDS
};

static const struct clause {
    const char *keyword;
    enum clause_kind kind;
    size_t least, most;
    enum role roles[4];
    const char *takes;
} clauses[] = {
    {"FIELD", CLAUSE_FIELD, 2, 2, {ROLE_FIELD_NAME, ROLE_FIELD_VALUE}, "a name and a value"},
    {"EX", CLAUSE_EXPIRY, 1, 1, {ROLE_LIFETIME}, "a number of seconds"},
    {"NX", CLAUSE_CONDITION, 0, 0, {0}, "no argument"},
    {"XX", CLAUSE_CONDITION, 0, 0, {0}, "no argument"},
    {"POINT",
     CLAUSE_OBJECT,
     2,
     3,
     {ROLE_LATITUDE, ROLE_LONGITUDE, ROLE_ALTITUDE},
     "2 or 3 coordinates"},
    {"BOUNDS",
     CLAUSE_OBJECT,
     4,
     4,
     {ROLE_LATITUDE, ROLE_LONGITUDE, ROLE_MAX_LATITUDE, ROLE_MAX_LONGITUDE},
     "4 coordinates"},
    {"HASH", CLAUSE_OBJECT, 1, 1, {ROLE_GEOHASH}, "one geohash"},
    {"OBJECT", CLAUSE_OBJECT, 1, 1, {ROLE_GEOJSON}, "one GeoJSON object"},
    {"STRING", CLAUSE_OBJECT, 1, 1, {ROLE_STRING}, "one text"},
};

static const struct clause *clause_of(const struct word *word)
{
    for (size_t i = 0; i < KS_COUNT(clauses); i++)
        if (strcasecmp(word->text, clauses[i].keyword) == 0)
            return &clauses[i];
    return NULL;
}

static bool refuse(struct compilation *c, struct span span, const char *message)
{
    diag_error(c, span, DIAG_TEMPLATE, "%s", message)->help = GRAMMAR;
    return false;
}

static void split(struct compilation *c, const struct node *set, struct set_template *template)
{
    for (size_t start = strspn(set->text, SPACE), end; start < set->size;
         start = end + strspn(set->text + end, SPACE)) {
        end = start + strcspn(set->text + start, SPACE);
        const struct node *node = node_slice(c, set, start, end - (set->text[end - 1] == ','));
        struct word word = {.node = node, .text = node->text};
        const char *unescaped = strstr(word.text, "$${")
                                    ? variable_refuse(c, word.text, node->span, "a template")
                                    : NULL;
        if (unescaped)
            word.text = unescaped;
        else if (strncmp(word.text, "event.", strlen("event.")) == 0)
            word.path = word.text + strlen("event.");
        else if (*word.text == '$')
            word.sql = sql_parse(c, node);
        bool is_set = start == strspn(set->text, SPACE) && strcasecmp(word.text, "SET") == 0;
        if (*word.text && !is_set)
            ks_push(&c->arena, &template->words, word);
    }
}

/* Gives the clause's words their roles. Returns the word after it, or NULL after a diagnostic. */
static struct word *take_clause(struct compilation *c, const struct clause *clause,
                                struct word *keyword, const struct word *end)
{
    /* A field's name, or a text, may well be a keyword's spelling. */
    bool takes_any = clause->kind == CLAUSE_FIELD || clause->roles[0] == ROLE_STRING;
    size_t count = 0;
    for (const struct word *word = keyword + 1; word < end; word++, count++)
        if (clause_of(word) && !(takes_any && count < clause->least))
            break;
    if (count < clause->least || count > clause->most) {
        refuse(c, keyword->node->span,
               ks_format(&c->arena, "%s takes %s, but has %zu", clause->keyword, clause->takes,
                         count));
        return NULL;
    }
    keyword->text = clause->keyword;
    for (size_t i = 0; i < count; i++)
        keyword[1 + i].role = clause->roles[i];
    return keyword + 1 + count;
}

static bool parse(struct compilation *c, struct set_template *template,
                  const struct command *command)
{
    struct word *word = template->words.items;
    if (template->words.count < 3)
        return refuse(c, command->set.node->span, "SET needs a key, an id and an object");
    const struct word *end = word + template->words.count;
    word++->role = ROLE_KEY;
    word++->role = ROLE_ID;

    bool seen[CLAUSE_KINDS] = {[CLAUSE_EXPIRY] = command->expire.node != NULL};
    while (word && word < end) {
        const struct clause *clause = clause_of(word);
        if (!clause)
            return refuse(c, word->node->span,
                          ks_format(&c->arena, "\"%s\" is no keyword of SET", word->text));
        if (seen[clause->kind] && clause->kind != CLAUSE_FIELD)
            return refuse(c, word->node->span,
                          ks_format(&c->arena, "%s repeats or contradicts an earlier word%s",
                                    clause->keyword,
                                    clause->kind == CLAUSE_EXPIRY ? ", or `expire`" : ""));
        seen[clause->kind] = true;
        word = take_clause(c, clause, word, end);
    }
    return word && (seen[CLAUSE_OBJECT] || refuse(c, command->set.node->span, "SET has no object"));
}

/* After the fields, where every version of the server takes it. */
static void add_expiry(struct compilation *c, struct set_template *template,
                       const struct number *expire)
{
    const char *seconds = ks_format(&c->arena, "%.3f", (double)expire->value / 1000);
    ks_push(&c->arena, &template->words, {0});
    ks_push(&c->arena, &template->words, {0});
    struct word *words = template->words.items;
    size_t at = 2;
    while (strcmp(words[at].text, "FIELD") == 0)
        at += 3;
    memmove(&words[at + 2], &words[at], (template->words.count - 2 - at) * sizeof *words);
    words[at] = (struct word){.role = ROLE_KEYWORD, .node = expire->node, .text = "EX"};
    words[at + 1] = (struct word){.role = ROLE_LIFETIME, .node = expire->node, .text = seconds};
}

struct templates templates_read(struct compilation *c, const struct node *commands)
{
    struct templates templates = {0};
    if (commands->kind != NODE_MAP)
        diag_error(c, node_label(commands), DIAG_OPTION_KIND,
                   "commands takes a mapping, but has %s", node_describe(commands))
            ->help = "write `commands: {trains: {set: trains event.id POINT event.lat event.lon}}`";
    ks_each(pair, &commands->pairs) {
        struct command command = {0};
        struct set_template template = {.topic = {pair->key->text, pair->key}};
        if (!options_read(c, template_options, pair->value, "a command", &command))
            continue;
        split(c, command.set.node, &template);
        if (parse(c, &template, &command) && command.expire.node)
            add_expiry(c, &template, &command.expire);
        ks_push(&c->arena, &templates, template);
    }
    return templates;
}
