/* Confluent's and Debezium's JDBC sinks. */
#include "compiler/connect/jdbc.h"

#include <string.h>
#include <strings.h>

#include "compiler/connect/connection.h"
#include "compiler/connect/tables.h"
#include "compiler/connect/variables.h"

enum key_mode {
    KEY_NONE,
    KEY_KAFKA,
    KEY_RECORD_KEY,
    KEY_RECORD_VALUE,
    KEY_RECORD_HEADER,
};

static void set_identifiers(struct importer *im, enum letter_case letters)
{
    if (letters != CASE_KEEP)
        draft_text(im->sink, "identifiers", letters == CASE_LOWER ? "lower" : "upper");
}

void jdbc_import_table(struct importer *im, enum letter_case quoted)
{
    enum letter_case unquoted = connection_import(im, "connection.user");
    bool never = config_choice(im->config, "quote.sql.identifiers", CHOICES("always", "never"));
    tables_split_at_dots(im, "table.name.format");
    set_identifiers(im, never ? unquoted : quoted);
}

bool jdbc_import_mode(struct importer *im)
{
    static const char *const modes[] = {"insert", "upsert", "update", NULL};
    int mode = config_choice(im->config, "insert.mode", modes);
    draft_text(im->sink, "mode", modes[mode]);
    return mode != 0;
}

bool jdbc_import_tombstones(struct importer *im, const char *otherwise)
{
    bool deletes = config_flag(im->config, "delete.enabled", false);
    if (!im->unwraps)
        draft_text(im->sink, "tombstones", deletes ? "delete" : otherwise);
    /* A tombstone has no value for a transform to make a key of. */
    im->reads_key = im->reads_key || (deletes && !im->unwraps);
    return deletes;
}

/* Returns the key columns that come from the value. */
static struct ks_strings import_keys(struct importer *im, const char *mode_option,
                                     const char *fields_option)
{
    enum key_mode mode = (enum key_mode)config_choice(
        im->config, mode_option,
        CHOICES("none", "kafka", "record_key", "record_value", "record_header"));
    if (mode == KEY_NONE) {
        import_needless(im, im->config, CHOICES(fields_option));
        return (struct ks_strings){0};
    }
    struct ks_strings keys = variables_escape_all(im, config_list(im->config, fields_option));
    if (mode == KEY_KAFKA && !keys.count)
        keys = config_split(im->arena, "__connect_topic,__connect_partition,__connect_offset", ",");
    if (keys.count)
        draft_texts(im->sink, "keys", &keys);
    if (mode == KEY_KAFKA || mode == KEY_RECORD_KEY)
        draft_text(im->sink, "keys_from", mode == KEY_KAFKA ? "kafka" : "key");

    if (mode == KEY_RECORD_KEY)
        import_reads_key(im);
    if (mode == KEY_RECORD_HEADER)
        config_refuse(im->config, mode_option, "takes the key from headers")->help =
            "make fields of them with `sql: SELECT *, $headers.id AS id FROM t`, and list those as "
            "keys";
    if (mode == KEY_RECORD_VALUE && !keys.count)
        config_refuse(im->config, mode_option, "makes every field a key, without %s", fields_option)
            ->help = "list the fields as sink.keys";
    return mode == KEY_RECORD_VALUE ? keys : (struct ks_strings){0};
}

/* The key columns that come from the value are kept in any case. */
static void import_projection(struct importer *im, const char *option, const char *as,
                              struct ks_strings keys)
{
    struct ks_strings fields = variables_escape_all(im, config_list(im->config, option));
    if (!fields.count)
        return;
    ks_each(key, &keys)
        ks_push(im->arena, &fields, *key);
    draft_texts(import_step(im, "replace_field"), as, &fields);
}

static bool is_utc(const char *zone)
{
    static const char *const names[] = {"UTC", "Etc/UTC", "GMT", "Etc/GMT", "Z"};
    for (size_t i = 0; i < KS_COUNT(names); i++)
        if (strcasecmp(zone, names[i]) == 0)
            return true;
    return false;
}

/* Connect's default is UTC. kspec has none, but needs one only for local times. Returns whether the
 * zone is another. */
static bool import_time_zone(struct importer *im, const char *option, bool has_local_times)
{
    const char *zone = config_text(im->config, option, "UTC");
    if (is_utc(zone)) {
        if (has_local_times || im->parses_times || config_has(im->config, option))
            draft_text(im->sink, "time_zone", "UTC");
        return false;
    }
    draft_text(im->sink, "time_zone", variables_escape(im, zone));
    if (im->parses_times)
        config_refuse(im->config, option, "shifts the times that TimestampConverter read as UTC")
            ->help =
            "kspec stores such text as it stands; see whether the table's readers expect that";
    return true;
}

static void set_ddl(struct importer *im, bool create, bool evolve)
{
    if (create)
        draft_true(im->sink, "create");
    if (evolve)
        draft_true(im->sink, "evolve");
}

void jdbc_import_rest(struct importer *im)
{
    bool create = config_flag(im->config, "auto.create", false);
    set_ddl(im, create, config_flag(im->config, "auto.evolve", false));
    bool shifts_dates = !config_choice(im->config, "date.timezone", CHOICES("DB_TIMEZONE", "UTC"));
    if (import_time_zone(im, "db.timezone", false))
        draft_note(
            draft_find(im->sink, "time_zone"),
            "Differs: Connect also moved %s into this zone, and kspec keeps them as they are.",
            shifts_dates ? "dates and times of day" : "times of day");
    import_needless(im, im->config,
                    CHOICES("batch.size", "max.retries", "retry.backoff.ms", "connection.attempts",
                            "connection.backoff.ms", "table.types", "mssql.use.merge.holdlock",
                            "trim.sensitive.log"));
}

static void import_timestamp_fields(struct importer *im)
{
    static const char *const units[] = {"microseconds", "nanoseconds", NULL};
    int unit = config_choice(im->config, "timestamp.precision.mode", units);
    struct ks_strings fields = config_list(im->config, "timestamp.fields.list");
    ks_each(field, &fields) {
        struct draft *converter = import_step(im, "timestamp_converter");
        draft_text(converter, "field", variables_escape(im, *field));
        draft_text(converter, "target_type", "timestamp");
        draft_text(converter, "unix_precision", units[unit]);
    }
}

static void note_differences(struct importer *im)
{
    if (config_flag(im->config, "replace.null.with.default", true))
        draft_note(im->sink,
                   "Differs: a null stays NULL, where Connect wrote the schema's default.");
    if (im->unwraps)
        draft_note(
            im->sink,
            "Differs: Debezium's dates and times keep their types, where Connect wrote numbers. "
            "For such a column, which `kspec check --target` finds, add `cast: {field: int64}`.");
    if (config_has(im->config, "date.calendar.system") &&
        !config_choice(im->config, "date.calendar.system",
                       CHOICES("LEGACY", "PROLEPTIC_GREGORIAN")))
        draft_note(im->sink, "Differs: dates before 1582 are Gregorian, not Julian.");
}

/* A value that is one string goes into a column of its own name. */
static void import_whole_value(struct importer *im)
{
    static const char option[] = "string.output.value.column.name";
    struct config owner = config_has(im->config, "value.converter") ? im->config : im->worker;
    if (!strstr(config_text(owner, "value.converter", ""), "StringConverter"))
        import_needless(im, im->config, CHOICES(option));
    else if (config_has(im->config, option))
        draft_text(import_step(im, "hoist_field"), "field",
                   variables_escape(im, config_text(im->config, option, "")));
}

void import_confluent_sink(struct importer *im)
{
    im->needs_schema = true;
    import_whole_value(im);
    jdbc_import_table(im, CASE_KEEP);
    jdbc_import_mode(im);
    struct ks_strings keys = import_keys(im, "pk.mode", "pk.fields");
    jdbc_import_tombstones(im, "error");
    import_timestamp_fields(im);
    import_projection(im, "fields.whitelist", "include", keys);
    jdbc_import_rest(im);
    note_differences(im);
}

static void import_field_list(struct importer *im, const char *option, const char *as,
                              struct ks_strings keys)
{
    if (strchr(config_text(im->config, option, ""), ':'))
        config_refuse(im->config, option, "has fields for single topics")->help =
            "add a replace_field with `when: $topic = '...'` for each";
    else
        import_projection(im, option, as, keys);
}

static void require_default_naming(struct importer *im, const char *option)
{
    const char *name = config_text(im->config, option, ".Default");
    if (!strstr(name, ".Default"))
        config_refuse(im->config, option, "%s has no counterpart in kspec", name)->help =
            "see whether sink.identifiers, regex_router or replace_field gives the same names";
}

void import_debezium_sink(struct importer *im)
{
    struct config config = im->config;
    enum letter_case unquoted = connection_import(im, "connection.username");
    enum letter_case letters =
        config_flag(config, "quote.identifiers", false) ? CASE_KEEP : unquoted;
    im->needs_schema = true;
    tables_join_at_dots(im, config_either(config, "collection.name.format", "table.name.format"));
    set_identifiers(im, letters);
    jdbc_import_mode(im);
    struct ks_strings keys = import_keys(im, "primary.key.mode", "primary.key.fields");
    jdbc_import_tombstones(im, "skip");
    import_change_events(im);
    import_field_list(im, "field.include.list", "include", keys);
    import_field_list(im, "field.exclude.list", "exclude", (struct ks_strings){0});

    bool evolves =
        config_choice(config, "schema.evolution", CHOICES("none", "basic", "validate-only")) == 1;
    set_ddl(im, evolves, evolves);
    import_time_zone(im, config_either(config, "use.time.zone", "database.time_zone"), true);
    require_default_naming(
        im, config_either(config, "collection.naming.strategy", "table.naming.strategy"));
    require_default_naming(im, "column.naming.strategy");
    import_needless(im, config,
                    CHOICES("batch.size", "use.reduction.buffer", "connection.pool.", "flush.",
                            "connection.provider", "connection.restart.on.errors", "hibernate."));
}
