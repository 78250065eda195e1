/* The grammar of .proto files: proto2, proto3 and editions. What does not bear on decoding, such
 * as services, extensions and most options, is passed over. */
#include <ctype.h>
#include <string.h>

#include "compiler/formats/protobuf/tokens.h"
#include "compiler/schema/extent.h"

enum {
    MAX_NESTING = 100,
    MAX_FIELD_NUMBER = (1 << 29) - 1
};

struct parser {
    struct tokens t;
    struct ks_arena *arena;
    struct proto_file file;
    const char *package;
    enum proto_presence presence; /* of a field without a label */
    struct ks_map defined;        /* the names of this file's types and fields, and their numbers */
    int depth;
};

/* Options, by their paths: "default", "confluent.field_meta.params.key". */
struct settings {
    struct setting {
        const char *path;
        const struct node *value;
    } * items;
    size_t count, capacity;
};

static void parse_body(struct parser *p, struct proto_definition *message);

static bool descend(struct parser *p)
{
    if (++p->depth > MAX_NESTING)
        proto_report(p->t.pool, tokens_origin(&p->t), "it is nested more than %d deep", MAX_NESTING)
            ->help = "write these records with a smaller schema";
    return !tokens_ended(&p->t);
}

/* An extension's name stands in round brackets in an option's name, and in square ones within its
 * value. Both are dropped. */
static const char *parse_option_name(struct parser *p, const char *path)
{
    struct tokens *t = &p->t;
    do {
        const char *close = tokens_take(t, "(") ? ")" : tokens_take(t, "[") ? "]" : NULL;
        const char *name = close ? tokens_dotted_name(t) : tokens_word(t);
        if (close && tokens_take(t, "/"))
            name = tokens_dotted_name(t);
        if (close)
            tokens_expect(t, close);
        path = ks_format(p->arena, "%.200s%s%s", path, *path ? "." : "", name + (*name == '.'));
    } while (tokens_take(t, "."));
    return path;
}

static void parse_option_value(struct parser *p, const char *path, struct settings *out)
{
    struct tokens *t = &p->t;
    const char *close = tokens_take(t, "{")   ? "}"
                        : tokens_take(t, "<") ? ">"
                        : tokens_take(t, "[") ? "]"
                                              : NULL;
    if (!close) {
        ks_push(p->arena, out, {path, tokens_constant(t)});
        return;
    }
    descend(p);
    while (tokens_within(t, close)) {
        const char *inner = *close == ']' ? path : parse_option_name(p, path);
        tokens_take(t, ":");
        parse_option_value(p, inner, out);
        if (!tokens_take(t, ","))
            tokens_take(t, ";");
    }
    p->depth--;
}

static void parse_option(struct parser *p, struct settings *out)
{
    const char *path = parse_option_name(p, "");
    tokens_expect(&p->t, "=");
    parse_option_value(p, path, out);
}

/* After the word `option`. */
static struct settings parse_option_statement(struct parser *p)
{
    struct settings settings = {0};
    parse_option(p, &settings);
    tokens_expect(&p->t, ";");
    return settings;
}

/* In square brackets, if there are any. */
static struct settings parse_option_list(struct parser *p)
{
    struct settings settings = {0};
    if (tokens_take(&p->t, "[")) {
        do
            parse_option(p, &settings);
        while (tokens_take(&p->t, ","));
        tokens_expect(&p->t, "]");
    }
    return settings;
}

static bool sets(const struct settings *settings, const char *path, const char *value)
{
    ks_each(setting, settings)
        if (strcmp(setting->path, path) == 0 && strcmp(setting->value->text, value) == 0)
            return true;
    return false;
}

static enum proto_presence presence_in(const struct settings *settings,
                                       enum proto_presence otherwise)
{
    static const char *const names[] = {[PROTO_EXPLICIT] = "EXPLICIT",
                                        [PROTO_IMPLICIT] = "IMPLICIT",
                                        [PROTO_REQUIRED] = "LEGACY_REQUIRED"};
    for (size_t i = 0; i < KS_COUNT(names); i++)
        if (sets(settings, "features.field_presence", names[i]))
            return i;
    return otherwise;
}

static void parse_field_options(struct parser *p, struct proto_field *field)
{
    struct settings settings = parse_option_list(p);
    const char *key = NULL, *value = NULL;

    field->presence = presence_in(&settings, field->presence);
    ks_each(setting, &settings) {
        if (strcmp(setting->path, "default") == 0)
            field->fallback = setting->value;
        else if (strcmp(setting->path, "confluent.field_meta.params.key") == 0)
            key = setting->value->text;
        else if (strcmp(setting->path, "confluent.field_meta.params.value") == 0)
            value = setting->value->text;
        if (key && value) {
            ks_map_set(&field->parameters, p->arena, key, value);
            key = value = NULL;
        }
    }
}

/* `what` is said as a message would: "the type shop.Order". */
static void claim(struct parser *p, struct proto_origin origin, const char *what)
{
    if (ks_map_find(&p->defined, what))
        proto_report(p->t.pool, origin, "%s is defined twice", what)->help = "change or remove one";
    ks_map_set(&p->defined, p->arena, what, what);
}

static struct proto_definition *define(struct parser *p, const struct proto_definition *parent,
                                       const char *name)
{
    struct proto_pool *pool = p->t.pool;
    struct proto_definition *definition = ks_new(p->arena, struct proto_definition);
    const char *scope = parent ? parent->name : p->package;

    definition->name = scope ? ks_format(p->arena, "%s.%s", scope, name) : name;
    if (strlen(definition->name) > SCHEMA_MAX_NAME)
        proto_report(pool, tokens_origin(&p->t), "a type's full name is longer than %d bytes",
                     SCHEMA_MAX_NAME)
            ->help = "shorten it, or its package";
    claim(p, tokens_origin(&p->t), ks_format(p->arena, "the type %s", definition->name));
    if (!ks_map_find(&pool->definitions, definition->name))
        ks_map_set(&pool->definitions, p->arena, definition->name, definition);
    return definition;
}

static struct proto_field *new_field(struct parser *p, enum proto_presence presence)
{
    struct proto_field *field = ks_new(p->arena, struct proto_field);
    field->origin = tokens_origin(&p->t);
    field->presence = presence;
    return field;
}

static void parse_entry_field(struct parser *p, struct proto_definition *entry, const char *name,
                              const char *after)
{
    struct proto_field *field = new_field(p, PROTO_IMPLICIT);
    field->name = name;
    field->number = (int)entry->fields.count + 1;
    field->type_name = tokens_dotted_name(&p->t);
    ks_push(p->arena, &entry->fields, field);
    tokens_expect(&p->t, after);
}

/* After `map<`. The entry's message needs no name of its own, only a scope for its types. */
static void parse_map(struct parser *p, const struct proto_definition *message,
                      struct proto_field *field)
{
    field->presence = PROTO_REPEATED;
    field->message = ks_new(p->arena, struct proto_definition);
    *field->message = (struct proto_definition){.name = message->name, .is_map_entry = true};
    parse_entry_field(p, field->message, "key", ",");
    parse_entry_field(p, field->message, "value", ">");
}

/* A group declares a message, and a field with its name in lower case. */
static void parse_group(struct parser *p, struct proto_definition *message,
                        struct proto_field *field)
{
    char *name = ks_strdup(p->arena, field->name);
    for (char *letter = name; *letter; letter++)
        *letter = (char)tolower(*letter);
    field->message = define(p, message, field->name);
    field->name = name;
    field->is_group = true;
    parse_body(p, field->message);
}

static enum proto_presence parse_label(struct parser *p)
{
    return tokens_take(&p->t, "optional")   ? PROTO_EXPLICIT
           : tokens_take(&p->t, "required") ? PROTO_REQUIRED
           : tokens_take(&p->t, "repeated") ? PROTO_REPEATED
                                            : p->presence;
}

static void parse_field(struct parser *p, struct proto_definition *message, const char *oneof)
{
    struct tokens *t = &p->t;
    struct proto_field *field = new_field(p, oneof ? PROTO_EXPLICIT : parse_label(p));

    field->oneof = oneof;
    field->type_name = tokens_dotted_name(t);
    if (!oneof && strcmp(field->type_name, "map") == 0 && tokens_take(t, "<"))
        parse_map(p, message, field);
    field->name = tokens_word(t);
    tokens_expect(t, "=");
    field->number = (int)tokens_integer(t, 1, MAX_FIELD_NUMBER);
    parse_field_options(p, field);
    if (strcmp(field->type_name, "group") == 0 && tokens_at(t, "{"))
        parse_group(p, message, field);
    else
        tokens_expect(t, ";");

    claim(p, field->origin, ks_format(p->arena, "the field %s.%s", message->name, field->name));
    claim(p, field->origin,
          ks_format(p->arena, "field number %d of %s", field->number, message->name));
    ks_push(p->arena, &message->fields, field);
}

static void parse_oneof(struct parser *p, struct proto_definition *message)
{
    const char *name = tokens_word(&p->t);
    tokens_expect(&p->t, "{");
    while (tokens_within(&p->t, "}"))
        if (tokens_take(&p->t, "option"))
            parse_option_statement(p);
        else if (!tokens_take(&p->t, ";"))
            parse_field(p, message, name);
}

static void parse_enum(struct parser *p, const struct proto_definition *parent)
{
    struct tokens *t = &p->t;
    struct proto_definition *definition = define(p, parent, tokens_word(t));

    definition->is_enum = true;
    tokens_expect(t, "{");
    while (tokens_within(t, "}")) {
        if (tokens_at(t, ";") || tokens_at(t, "option") || tokens_at(t, "reserved")) {
            tokens_skip_statement(t);
            continue;
        }
        const char *name = tokens_word(t);
        tokens_expect(t, "=");
        ks_push(p->arena, &definition->symbols,
                {name, (int)tokens_integer(t, INT32_MIN, INT32_MAX)});
        parse_option_list(p);
        tokens_expect(t, ";");
    }
    if (definition->symbols.count == 0)
        proto_report(t->pool, tokens_origin(t), "the enum %s has no values", definition->name)
            ->help = "give it at least one";
}

/* A message, an enum, or a statement that bears on neither. False when the next thing is none. */
static bool parse_declaration(struct parser *p, struct proto_definition *parent)
{
    struct tokens *t = &p->t, ahead = *t;
    if ((tokens_take(&ahead, "export") || tokens_take(&ahead, "local")) &&
        (tokens_at(&ahead, "message") || tokens_at(&ahead, "enum")))
        *t = ahead;

    if (tokens_take(t, "message")) {
        struct proto_definition *message = define(p, parent, tokens_word(t));
        ks_push(p->arena, parent ? &parent->nested : &p->file.messages, message);
        parse_body(p, message);
    } else if (tokens_take(t, "enum")) {
        parse_enum(p, parent);
    } else if (tokens_at(t, ";") || tokens_at(t, "extend") ||
               (parent ? tokens_at(t, "reserved") || tokens_at(t, "extensions")
                       : tokens_at(t, "service"))) {
        tokens_skip_statement(t);
    } else {
        return false;
    }
    return true;
}

static void parse_body(struct parser *p, struct proto_definition *message)
{
    tokens_expect(&p->t, "{");
    descend(p);
    while (tokens_within(&p->t, "}")) {
        if (tokens_take(&p->t, "option")) {
            struct settings settings = parse_option_statement(p);
            message->is_map_entry |= sets(&settings, "map_entry", "true");
        } else if (tokens_take(&p->t, "oneof")) {
            parse_oneof(p, message);
        } else if (!parse_declaration(p, message)) {
            parse_field(p, message, NULL);
        }
    }
    p->depth--;
}

static void parse_syntax(struct parser *p)
{
    bool is_edition = tokens_take(&p->t, "edition");
    if (!is_edition && !tokens_take(&p->t, "syntax"))
        return;
    tokens_expect(&p->t, "=");

    struct tokens start = p->t;
    const char *syntax = tokens_constant(&p->t)->text;
    if (strcmp(syntax, "proto3") == 0)
        p->presence = PROTO_IMPLICIT;
    else if (!is_edition && strcmp(syntax, "proto2") != 0)
        tokens_unexpected(&start, "\"proto2\" or \"proto3\"");
    tokens_expect(&p->t, ";");
}

/* It may come after the messages that it names. */
static const char *find_package(struct tokens t)
{
    for (int depth = 0; !tokens_ended(&t);) {
        if (depth == 0 && tokens_take(&t, "package") && t.next.kind == KS_PROTO_WORD)
            return tokens_dotted_name(&t);
        depth += tokens_at(&t, "{") - tokens_at(&t, "}");
        tokens_advance(&t);
    }
    return NULL;
}

static void parse_statement(struct parser *p)
{
    struct tokens *t = &p->t;
    if (tokens_take(t, "package")) {
        tokens_dotted_name(t);
        tokens_expect(t, ";");
    } else if (tokens_take(t, "import")) {
        if (t->next.kind == KS_PROTO_WORD) /* public, weak or option */
            tokens_advance(t);
        ks_push(p->arena, &p->file.imports, tokens_constant(t)->text);
        tokens_expect(t, ";");
    } else if (tokens_take(t, "option")) {
        struct settings settings = parse_option_statement(p);
        p->presence = presence_in(&settings, p->presence);
    } else if (!parse_declaration(p, NULL)) {
        tokens_unexpected(t, "a message, an enum, an import or an option");
    }
}

struct proto_file proto_parse(struct proto_pool *pool, const struct ks_schema *file)
{
    struct parser p = {.t = tokens_open(pool, file), .arena = &pool->c->arena};
    if (strnlen(file->text, (SCHEMA_MAX_MIB << 20) + 1) > SCHEMA_MAX_MIB << 20)
        proto_report(pool, tokens_origin(&p.t), "it is larger than %d MiB", SCHEMA_MAX_MIB)->help =
            "write these records with a smaller schema";

    p.package = find_package(p.t);
    parse_syntax(&p);
    while (!tokens_ended(&p.t))
        parse_statement(&p);
    return p.file;
}
