/* Single message transforms. Most keep their names and options, so a table translates them. */
#include <string.h>

#include "compiler/connect/jdbc.h"
#include "compiler/connect/predicates.h"
#include "compiler/connect/tables.h"
#include "compiler/connect/variables.h"
#include "compiler/transforms/date_pattern.h"

#define APACHE "org.apache.kafka.connect.transforms."
#define MONGODB "io.debezium.connector.mongodb.transforms."

enum syntax {
    TEXT,
    EXACT,   /* a text that may be empty */
    PATTERN, /* the same, and its ${...} are the transform's own */
    VALUE,   /* an exact text that may come from a config provider */
    FIELD,   /* a name, which ! or ? may follow */
    WORD,    /* one of a few, in any letter case */
    NUMBER,
    LIST,
    PAIRS,
};

struct smt_option {
    const char *name;
    enum syntax syntax;
    const char *old_name;
};

enum smt_flag {
    HAS_PART = 1,    /* its class ends with $Key or $Value */
    SETS_KEY = 2,    /* so the record's own is not needed */
    NO_FIELDS = 4,   /* it reads neither key nor value */
    KEEPS_NAMES = 8, /* the fields are the same ones afterwards */
};

/* One transform of the config, on its way into the spec. */
struct step {
    struct importer *im;
    struct config config;
    struct draft *item, *options;
    const char *condition;
    bool on_key;
};

struct smt {
    const char *class_name;
    const char *name;
    unsigned flags;
    const struct smt_option *options;
    const char *difference;
    void (*finish)(struct step *step);
};

#define OPTIONS(...) ((const struct smt_option[]){__VA_ARGS__, {0}})

/* Returns whether each item was name:value. */
static bool add_pairs(struct importer *im, struct draft *map, struct ks_strings items)
{
    ks_each(item, &items) {
        struct ks_strings halves = config_split(im->arena, variables_escape(im, *item), ":");
        if (halves.count != 2)
            return false;
        draft_text(map, halves.items[0], halves.items[1]);
    }
    return true;
}

static void refuse_pairs(struct config config, const char *name)
{
    config_refuse(config, name, "is not a list of pairs")->help = "write it as a:b,c:d";
}

static void finish_cast(struct step *step)
{
    const char *spec = config_required(step->config, "spec");
    if (!strchr(spec, ':')) {
        draft_text(step->item, "cast", import_fold(step->im, spec, CASE_LOWER));
        return;
    }
    if (!add_pairs(step->im, step->options, config_list(step->config, "spec")))
        refuse_pairs(step->config, "spec");
    ks_each(field, &step->options->children)
        (*field)->text = import_fold(step->im, (*field)->text, CASE_LOWER);
}

static void finish_filter(struct step *step)
{
    draft_text(step->item, "drop_if", step->condition ? step->condition : "TRUE");
    step->condition = NULL;
}

static void finish_tombstone_handler(struct step *step)
{
    if (config_choice(step->config, "behavior", CHOICES("warn", "ignore", "fail")) == 2)
        config_refuse(step->config, "behavior", "fail belongs to the sink in kspec")->help =
            "remove drop_if, and set `tombstones: error` in sink";
    draft_text(step->item, "drop_if", "$value IS NULL");
}

/* What is wrong with the pattern is said when the spec is read back. */
static bool names_a_zone(const char *format)
{
    struct compilation scratch = {0};
    struct node node = {NODE_SCALAR, .text = format, .size = strlen(format)};
    struct date_pattern pattern =
        date_pattern_compile(&scratch, (struct text){.value = format, .node = &node});
    bool has_zone = pattern.layout && date_pattern_has_zone(&pattern);
    ks_arena_free(&scratch.arena);
    return has_zone;
}

/* Connect read such text as UTC, and the sink then moved it into the database's zone. */
static void read_as_utc(struct step *step)
{
    struct importer *im = step->im;
    if (!jdbc_has_zone(im) || !draft_find(step->options, "field")) {
        im->parses_times = true;
        return;
    }
    const char *field = predicate_name(im, config_peek(step->config, "field"));
    struct draft *item = draft_map(im->transforms, NULL);
    draft_text(item, "sql",
               ks_format(im->arena, "SELECT *, %s AT TIME ZONE 'UTC' AS %s FROM t", field, field));
    draft_note(item, "Connect read that text as UTC, whatever the database's zone.");
    if (step->on_key)
        draft_text(item, "part", "key");
    if (step->condition)
        draft_text(item, "when", step->condition);
}

static void finish_timestamp_converter(struct step *step)
{
    const struct draft *unit = draft_find(step->options, "unix_precision");
    if (unit && (config_after(unit->text, "micro") || config_after(unit->text, "nano")))
        draft_note(step->item, "Differs: Connect cut times to milliseconds. To do so too, add "
                               "`truncate_to: milliseconds`.");

    const struct draft *format = draft_find(step->options, "format");
    const struct draft *target = draft_find(step->options, "target_type");
    const char *type = target ? target->text : "";
    if (format)
        draft_note(step->item, "Differs: text has to fit the format exactly; Java was lenient.");
    if (format && strcmp(type, "timestamp") == 0 && !names_a_zone(format->text))
        read_as_utc(step);

    /* Connect's default is a stated unit: without one, kspec would refuse early 1970. */
    bool counts = !format || strcmp(type, "string") == 0 || strcmp(type, "unix") == 0;
    if (!unit && counts)
        draft_text(step->options, "unix_precision", "milliseconds");
}

static void finish_regex_router(struct step *step)
{
    const struct draft *regex = draft_find(step->options, "regex");
    const struct draft *replacement = draft_find(step->options, "replacement");
    step->im->routes_topics = true;
    if (regex && replacement && !step->condition)
        tables_rename_topics(step->im, regex->text, replacement->text);
    else
        step->im->topics.count = 0;
}

static void finish_timestamp_router(struct step *step)
{
    step->im->routes_topics = true;
    step->im->topics.count = 0;
}

static void finish_remove_whitespace(struct step *step)
{
    struct importer *im = step->im;
    const char *topic = predicate_string(im, config_required(step->config, "topic"));
    step->condition = ks_format(im->arena, "$topic = %s%s%s", topic, step->condition ? " AND " : "",
                                step->condition ? step->condition : "");
}

static const struct smt smts[] = {
    {APACHE "Cast", "cast", HAS_PART | KEEPS_NAMES, .finish = finish_cast,
     .difference = "a value that does not fit is a bad record; Connect wrapped or cut it"},
    {APACHE "ExtractField", "extract_field", HAS_PART,
     .options = OPTIONS({"field", .syntax = TEXT}, {"field.syntax.version", .syntax = WORD}),
     .difference = "a value that lacks the field is bad. Connect made it null, as `missing: "
                   "tombstone` does"},
    {APACHE "Flatten", "flatten", HAS_PART, .options = OPTIONS({"delimiter", .syntax = EXACT})},
    {APACHE "HoistField", "hoist_field", HAS_PART, .options = OPTIONS({"field", .syntax = TEXT}),
     .difference = "a tombstone stays one; Connect made a row of it"},
    {APACHE "InsertField", "insert_field", HAS_PART,
     .options = OPTIONS({"topic.field", .syntax = FIELD}, {"partition.field", .syntax = FIELD},
                        {"offset.field", .syntax = FIELD}, {"timestamp.field", .syntax = FIELD},
                        {"static.field", .syntax = FIELD}, {"static.value", .syntax = VALUE})},
    {APACHE "MaskField", "mask_field", HAS_PART | KEEPS_NAMES,
     .options = OPTIONS({"fields", .syntax = LIST}, {"replacement", .syntax = TEXT})},
    {APACHE "ReplaceField", "replace_field", HAS_PART,
     .options = OPTIONS({"include", LIST, .old_name = "whitelist"},
                        {"exclude", LIST, .old_name = "blacklist"}, {"renames", .syntax = PAIRS})},
    {APACHE "ValueToKey", "value_to_key", SETS_KEY | KEEPS_NAMES,
     .options = OPTIONS({"fields", .syntax = LIST})},
    {APACHE "SetSchemaMetadata", "set_schema_metadata", HAS_PART,
     .options = OPTIONS({"schema.name", .syntax = TEXT}, {"schema.version", .syntax = NUMBER})},
    {APACHE "TimestampConverter", "timestamp_converter", HAS_PART | KEEPS_NAMES,
     .options = OPTIONS({"field", .syntax = TEXT}, {"target.type", .syntax = WORD},
                        {"format", .syntax = TEXT}, {"unix.precision", .syntax = WORD}),
     .finish = finish_timestamp_converter},
    {APACHE "RegexRouter", "regex_router", NO_FIELDS,
     .options = OPTIONS({"regex", .syntax = EXACT}, {"replacement", .syntax = PATTERN}),
     .finish = finish_regex_router},
    {"io.confluent.connect.cloud.transforms.TopicRegexRouter", "regex_router", NO_FIELDS,
     .options = OPTIONS({"regex", .syntax = EXACT}, {"replacement", .syntax = PATTERN}),
     .finish = finish_regex_router},
    {APACHE "TimestampRouter", "timestamp_router", NO_FIELDS,
     .options = OPTIONS({"topic.format", .syntax = PATTERN}, {"timestamp.format", .syntax = TEXT}),
     .finish = finish_timestamp_router},
    {APACHE "HeaderFrom", "header_from", HAS_PART,
     .options = OPTIONS({"fields", .syntax = TEXT}, {"headers", .syntax = TEXT},
                        {"operation", .syntax = WORD})},
    {APACHE "InsertHeader", "insert_header", NO_FIELDS,
     .options = OPTIONS({"header", .syntax = TEXT}, {"value.literal", .syntax = VALUE})},
    {APACHE "DropHeaders", "drop_headers", NO_FIELDS,
     .options = OPTIONS({"headers", .syntax = LIST})},
    {APACHE "Filter", "drop_if", NO_FIELDS, .finish = finish_filter},
    {"io.confluent.connect.transforms.TombstoneHandler", "drop_if", NO_FIELDS,
     .finish = finish_tombstone_handler},
    {"guru.bonacci.kafka.connect.tile38.transforms.RemoveWhiteSpaces", "remove_whitespace",
     KEEPS_NAMES, .options = OPTIONS({"field", .syntax = TEXT}),
     .finish = finish_remove_whitespace},
};

static const char *snake_case(struct importer *im, const char *name)
{
    char *key = ks_strdup(im->arena, name);
    for (char *dot; (dot = strchr(key, '.'));)
        *dot = '_';
    return key;
}

static void copy_option(struct step *step, const struct smt_option *option)
{
    struct importer *im = step->im;
    const char *key = snake_case(im, option->name);
    const char *name = option->old_name
                           ? config_either(step->config, option->name, option->old_name)
                           : option->name;
    if (option->syntax == VALUE && config_is_provided(step->config, name)) {
        draft_text(step->options, key, variables_option(im, step->config, name));
        return;
    }
    const char *text = config_exact(step->config, name);
    bool may_be_empty =
        option->syntax == EXACT || option->syntax == PATTERN || option->syntax == VALUE;
    if (!text || (!*text && !may_be_empty))
        return;

    struct ks_strings items;
    switch (option->syntax) {
    case FIELD:
        text = ks_strndup(im->arena, text, strlen(text) - !!strchr("!?", text[strlen(text) - 1]));
        __attribute__((fallthrough));
    case TEXT:
    case EXACT:
    case VALUE:
        draft_text(step->options, key, variables_escape(im, text));
        break;
    case PATTERN:
        draft_text(step->options, key, text);
        break;
    case WORD:
        draft_text(step->options, key, import_fold(im, text, CASE_LOWER));
        break;
    case NUMBER:
        draft_number(step->options, key, config_count(step->config, name, 1));
        break;
    case LIST:
        items = variables_escape_all(im, config_list(step->config, name));
        draft_texts(step->options, key, &items);
        break;
    case PAIRS:
        if (!add_pairs(im, draft_map(step->options, key), config_list(step->config, name)))
            refuse_pairs(step->config, name);
        break;
    }
}

/* The class is as written up to any $, and `part` is the rest. */
static const struct smt *find_smt(const char *type, const char **part)
{
    size_t size = strcspn(type, "$");
    *part = type + size;
    bool has_part = strcmp(*part, "$Key") == 0 || strcmp(*part, "$Value") == 0;
    for (const struct smt *smt = smts; smt < smts + KS_COUNT(smts); smt++) {
        const char *name =
            memchr(type, '.', size) ? smt->class_name : strrchr(smt->class_name, '.') + 1;
        if (strlen(name) == size && strncmp(name, type, size) == 0 &&
            (smt->flags & HAS_PART ? has_part : !**part))
            return smt;
    }
    return NULL;
}

struct draft *import_step(struct importer *im, const char *name)
{
    return draft_map(draft_map(im->transforms, NULL), name);
}

static void note_what_it_reads(struct importer *im, const struct smt *smt, bool on_key,
                               bool is_conditional)
{
    if (on_key)
        import_reads_key(im);
    else if (!(smt->flags & NO_FIELDS))
        im->edits_value = true;
    if (!on_key && !(smt->flags & (NO_FIELDS | KEEPS_NAMES)))
        im->renames_fields = true;
    if (smt->flags & SETS_KEY && !is_conditional)
        im->replaces_key = true;
}

static void translate(struct importer *im, struct config config, const struct smt *smt, bool on_key)
{
    struct step step = {im, config, .item = draft_map(im->transforms, NULL), .on_key = on_key};
    step.options = draft_map(step.item, smt->name);
    step.condition = predicate_of(im, config);
    for (const struct smt_option *option = smt->options; option && option->name; option++)
        copy_option(&step, option);
    if (smt->finish)
        smt->finish(&step);
    if (smt->difference)
        draft_note(step.item, "Differs: %s.", smt->difference);
    note_what_it_reads(im, smt, on_key, step.condition);

    if (on_key)
        draft_text(step.item, "part", "key");
    if (step.condition)
        draft_text(step.item, "when", step.condition);
    if (step.item->children.count == 1 && !step.options->children.count && !step.options->text)
        *step.item =
            (struct draft){im->arena, DRAFT_TEXT, .text = smt->name, .notes = step.item->notes};
}

static void import_transform(struct importer *im, struct config config)
{
    const char *type = config_required(config, "type"), *part;
    const struct smt *smt = find_smt(type, &part);
    if (smt)
        translate(im, config, smt, strcmp(part, "$Key") == 0);
    else if (strcmp(type, "io.debezium.transforms.ExtractNewRecordState") == 0 ||
             strcmp(type, "io.debezium.transforms.UnwrapFromEnvelope") == 0)
        import_unwrap(im, config);
    else if (strcmp(type, MONGODB "ExtractNewDocumentState") == 0)
        import_unwrap_documents(im, config);
    else if (*type)
        config_refuse_all(config, "type", type)->help =
            config_after(type, APACHE) && !*part
                ? "most of Connect's transforms end with $Key or $Value; a shell may have eaten it"
                : "see whether sql, keep_if or routes can do its work, and add that by hand";
    import_needless(im, config, CHOICES("replace.null.with.default", "plugin.version"));
    import_ignored(im, config,
                   CHOICES("field.syntax.version", "drop.fields.", "field.name.adjustment.mode",
                           "sanitize.field.names", "operation.header", "add.source.fields"));
}

void import_transforms(struct importer *im)
{
    struct config all = config_within(im->config, "transforms");
    struct ks_strings aliases = config_list(im->config, "transforms");
    ks_each(alias, &aliases)
        import_transform(im, config_within(all, *alias));

    /* Connect ignores a transform that is not listed, and a predicate that none names. */
    struct entries rest = config_rest(all);
    ks_each(entry, &rest) {
        bool is_listed = false;
        ks_each(alias, &aliases)
            is_listed = is_listed || config_name(config_within(all, *alias), *entry);
        if (!is_listed)
            import_needless(im, im->config, CHOICES((*entry)->name));
    }
    config_exact(im->config, "predicates");
    import_needless(im, im->config, CHOICES("predicates."));
}
