#include "runtime/run/options.h"

#include <ctype.h>
#include <errno.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "runtime/base/buffer.h"
#include "runtime/codecs/calendar.h"

enum {
    RUN = 1 << KS_COMMAND_RUN,
    OFFSETS = 1 << KS_COMMAND_OFFSETS,
    REPLAY = 1 << KS_COMMAND_REPLAY,
    LETTERS = 1 << KS_COMMAND_LETTERS,
    VERIFY = 1 << KS_COMMAND_VERIFY,
    ALL = RUN | OFFSETS | REPLAY | LETTERS | VERIFY,

    /* Fewer digits are more likely seconds, or a date without its dashes. */
    MILLIS_DIGITS = 12,
};

struct parser {
    struct ks_options *options;
    struct ks_arena *arena;
};

/* Each stores a value in `field`, and returns NULL or the end of a sentence about it. */
typedef const char *value_reader(struct parser *parser, const char *text, void *field);

static const char *read_switch(struct parser *parser, const char *text, void *field)
{
    (void)parser;
    *(bool *)field = true;
    return text ? "is not expected: the flag takes no value" : NULL;
}

static const char *read_name(struct parser *parser, const char *text, void *field)
{
    (void)parser;
    *(const char **)field = text;
    return *text ? NULL : "is empty";
}

/* Returns the end of the digits, or NULL. */
static const char *scan_number(const char *text, int64_t *number)
{
    char *end;
    errno = 0;
    *number = strtol(text, &end, 10);
    return isdigit((unsigned char)*text) && !errno ? end : NULL;
}

static const char *read_count(struct parser *parser, const char *text, void *field)
{
    (void)parser;
    const char *end = scan_number(text, field);
    return end && !*end ? NULL : "is not a whole number";
}

static const char *read_time(struct parser *parser, const char *text, void *field)
{
    int64_t *millis = field;
    if (strlen(text) >= MILLIS_DIGITS && !read_count(parser, text, millis))
        return NULL;
    if (ks_parse_timestamp(text, strlen(text), KS_MILLIS, millis))
        return "is not a time: write 2024-03-27, 2024-03-27T23:53:37+02:00, or milliseconds "
               "since 1970";
    return *millis < 0 ? "is before 1970" : NULL;
}

static const char *read_reset(struct parser *parser, const char *text, void *field)
{
    static const char *const words[] = {
        [KS_RESET_EARLIEST] = "earliest", [KS_RESET_LATEST] = "latest", [KS_RESET_GROUP] = "group"};
    enum ks_reset *reset = field;
    for (*reset = KS_RESET_EARLIEST; *reset < KS_RESET_TIME; ++*reset)
        if (strcasecmp(text, words[*reset]) == 0)
            return NULL;
    if (isalpha((unsigned char)*text))
        return "is not earliest, latest, group or a time";
    return read_time(parser, text, &parser->options->reset_time);
}

static const char *read_choice(struct parser *parser, const char *text, void *field)
{
    (void)field;
    int64_t partition, offset;
    const char *colon = strchr(text, ':');
    const char *equals = colon ? scan_number(colon + 1, &partition) : NULL;
    if (!equals || *equals != '=' || partition > INT32_MAX ||
        read_count(parser, equals + 1, &offset))
        return "is not TOPIC:PARTITION=OFFSET";
    const char *topic = ks_strndup(parser->arena, text, (size_t)(colon - text));
    ks_push(parser->arena, &parser->options->set, {topic, (int32_t)partition, offset});
    return NULL;
}

static const char *read_offset(struct parser *parser, const char *text, void *field)
{
    (void)field;
    return read_count(parser, text, ks_push(parser->arena, &parser->options->letters.offsets, 0));
}

static const char *read_stage(struct parser *parser, const char *text, void *field)
{
    static const char *const stages[] = {"key", "value", "transform", "write"};
    for (size_t i = 0; i < KS_COUNT(stages); i++)
        if (strcasecmp(text, stages[i]) == 0)
            return read_name(parser, stages[i], field);
    return "is not key, value, transform or write";
}

static const char *read_names(struct parser *parser, const char *text, void *field)
{
    return read_name(parser, text,
                     (void *)ks_push(parser->arena, (struct ks_strings *)field, NULL));
}

static const char *read_level(struct parser *parser, const char *text, void *field)
{
    (void)parser;
    return ks_log_level_parse(text, field) ? NULL : "is not debug, info, warn or error";
}

static const char *read_format(struct parser *parser, const char *text, void *field)
{
    (void)parser;
    bool *json = field;
    *json = strcasecmp(text, "json") == 0;
    return *json || strcasecmp(text, "text") == 0 ? NULL : "is not text or json";
}

#define FIELD(name) offsetof(struct ks_options, name)

static const struct flag {
    const char *name, *value;
    int commands;
    value_reader *read;
    size_t field;
    const char *help;
} flags[] = {
    {"--until-end", NULL, RUN, read_switch, FIELD(until_end),
     "Exit once all that is in the topics now is written"},
    {"--dry-run", NULL, RUN | REPLAY, read_switch, FIELD(dry_run),
     "Print each write as a line of JSON, and change nothing"},
    {"--limit", "N", RUN | REPLAY, read_count, FIELD(limit), "Exit after N records"},
    {"--group", "NAME", ALL, read_name, FIELD(group), "Use this group instead of the spec's"},
    {"--from", "TIME", RUN, read_time, FIELD(from), "Backfill from this time; needs --group"},
    {"--to", "TIME", RUN, read_time, FIELD(to), "Backfill up to this time; needs --group"},
    {"--force", NULL, RUN | REPLAY, read_switch, FIELD(force),
     "Let old records overwrite or delete newer rows"},
    {"--reset", "WHERE", OFFSETS, read_reset, FIELD(reset),
     "Move every partition to earliest, latest, group or a time"},
    {"--set", "TOPIC:PARTITION=OFFSET", OFFSETS, read_choice, FIELD(set),
     "Move one partition; may be repeated"},
    {"--accept-gap", NULL, OFFSETS, read_switch, FIELD(accept_gap),
     "Keep the offsets, for a destination that lacks the earlier records"},
    {"--cause", "TEXT", LETTERS, read_name, FIELD(letters.cause),
     "Choose the letters whose cause has this text"},
    {"--stage", "STAGE", LETTERS, read_stage, FIELD(letters.stage),
     "Choose those refused at key, value, transform or write"},
    {"--topic", "NAME", LETTERS, read_name, FIELD(letters.topic), "Choose those of this topic"},
    {"--partition", "N", LETTERS, read_count, FIELD(letters.partition),
     "Choose those of this partition"},
    {"--offset", "N", LETTERS, read_offset, FIELD(letters.offsets),
     "Choose those at this offset; may be repeated"},
    {"--from", "TIME", LETTERS, read_time, FIELD(letters.from),
     "Choose those whose records are from this time on"},
    {"--to", "TIME", LETTERS, read_time, FIELD(letters.to),
     "Choose those whose records are from before this time"},
    {"--limit", "N", LETTERS, read_count, FIELD(limit),
     "Show N records; default 10, or all in JSON"},
    {"--discard", "COUNT", LETTERS, read_count, FIELD(discard),
     "Discard the chosen letters, if there are just so many"},
    {"--from", "TIME", VERIFY, read_time, FIELD(verify.from),
     "Take the records before this time for expired"},
    {"--ignore", "[TABLE.]COLUMN", VERIFY, read_names, FIELD(verify.ignored),
     "Do not compare this column; may be repeated"},
    {"--limit", "N", VERIFY, read_count, FIELD(verify.shown),
     "Name N rows for each table and difference; default 10"},
    {"--format", "text|json", OFFSETS | LETTERS | VERIFY, read_format, FIELD(json),
     "Print text (default) or JSON"},
    {"--log-level", "LEVEL", ALL, read_level, FIELD(log_level),
     "Log at debug, info (default), warn or error"},
    {"--log-format", "text|json", ALL, read_format, FIELD(log_json),
     "Log as text (default) or as JSON"},
    {"--version", NULL, ALL, read_switch, FIELD(version), "Print the version"},
    {"--help", NULL, ALL, read_switch, FIELD(help), "Print this help"},
};

static const char *const command_names[] = {
    [KS_COMMAND_RUN] = "run",       [KS_COMMAND_OFFSETS] = "offsets",
    [KS_COMMAND_REPLAY] = "replay", [KS_COMMAND_LETTERS] = "letters",
    [KS_COMMAND_VERIFY] = "verify",
};

/* A name may have a row for each command. Returns another command's if this one has none. */
static const struct flag *find_flag(const char *name, size_t size, enum ks_command command)
{
    const struct flag *found = NULL;
    for (const struct flag *flag = flags; flag < flags + KS_COUNT(flags); flag++)
        if (strlen(flag->name) == size && memcmp(flag->name, name, size) == 0 &&
            (!found || flag->commands & 1 << command))
            found = flag;
    return found;
}

bool ks_flag_takes_value(const char *flag)
{
    const struct flag *found = find_flag(flag, strlen(flag), KS_COMMAND_RUN);
    return found && found->value;
}

void ks_flags_list(struct ks_arena *arena, enum ks_command command, struct ks_flags *list)
{
    for (const struct flag *flag = flags; flag < flags + KS_COUNT(flags); flag++)
        if (flag->commands & 1 << command)
            ks_push(arena, list, {flag->name, flag->value, flag->help});
}

const char *ks_flags_help(struct ks_arena *arena, const struct ks_flags *list)
{
    struct ks_buffer help = {0};
    ks_each(flag, list)
        ks_printf(&help, "  %-22s  %s\n",
                  ks_format(arena, "%s %s", flag->name, flag->value ? flag->value : ""),
                  flag->help);
    return ks_buffer_finish(&help, arena);
}

/* Returns NULL or what is wrong. */
static const char *read_flags(struct parser *parser, char **next, char **end)
{
    struct ks_options *options = parser->options;
    while (next < end) {
        const char *word = strcmp(*next, "-h") == 0 ? "--help" : *next;
        next++;
        size_t size = strcspn(word, "=");
        const struct flag *flag = find_flag(word, size, options->command);
        if (!flag)
            return ks_format(parser->arena, "unknown argument \"%.*s\"", (int)size, word);
        if (!(flag->commands & 1 << options->command))
            return ks_format(parser->arena, "%s does not take %s", command_names[options->command],
                             flag->name);

        const char *text = word[size] ? word + size + 1 : NULL;
        if (flag->value && !text) {
            if (next == end || strncmp(*next, "--", 2) == 0)
                return ks_format(parser->arena, "%s needs a value: %s", flag->name, flag->value);
            text = *next++;
        }
        const char *why = flag->read(parser, text, (char *)options + flag->field);
        if (why)
            return ks_format(parser->arena, "%s: \"%s\" %s", flag->name, text, why);
    }
    return NULL;
}

static const char *check_combination(const struct ks_options *options)
{
    bool backfill = options->from != KS_NO_TIME || options->to != KS_NO_TIME;
    if (backfill && !options->group && !options->dry_run)
        return "--from and --to need --group, so that the pipeline's own offsets stay as they are";
    if ((options->to != KS_NO_TIME && options->to <= options->from) ||
        (options->letters.to != KS_NO_TIME && options->letters.to <= options->letters.from))
        return "--to has to be later than --from";
    if (options->accept_gap && (options->reset || options->set.count))
        return "--accept-gap moves no offset, so it takes no --reset or --set";
    if (options->reset && options->set.count)
        return "use either --reset or --set";
    return NULL;
}

bool ks_options_parse(struct ks_options *options, int argc, char **argv, struct ks_arena *arena,
                      struct ks_error *error)
{
    *options =
        (struct ks_options){.log_level = KS_INFO,
                            .from = KS_NO_TIME,
                            .to = KS_NO_TIME,
                            .limit = INT64_MAX,
                            .letters = {.partition = -1, .from = KS_NO_TIME, .to = KS_NO_TIME},
                            .discard = -1,
                            .verify = {KS_NO_TIME, .shown = 10}};
    int first = 1;
    for (size_t i = 0; i < KS_COUNT(command_names) && argc > 1; i++) {
        if (strcmp(argv[1], command_names[i]) == 0) {
            options->command = (enum ks_command)i;
            first = 2;
        }
    }
    struct parser parser = {options, arena};
    const char *problem = read_flags(&parser, argv + first, argv + argc);
    if (!problem)
        problem = check_combination(options);
    if (problem)
        ks_fail(error, KS_FAULT, "%s", problem);
    return !problem;
}
