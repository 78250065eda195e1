/* Debezium's change events, unwrapped by ExtractNewRecordState or by Debezium's own sink. */
#include <string.h>

#include "compiler/connect/predicates.h"
#include "compiler/connect/variables.h"

/* What the sink gets to see of a delete. */
struct handling {
    bool marked_row, tombstone;
};

static struct handling old_handling(struct config options)
{
    enum {
        DROP,
        REWRITE,
        NONE
    };
    int mode = config_choice(options, "delete.handling.mode", CHOICES("drop", "rewrite", "none"));
    bool keeps_tombstones = !config_flag(options, "drop.tombstones", true);
    return (struct handling){mode == REWRITE, mode == NONE || keeps_tombstones};
}

static struct handling read_handling(struct importer *im, struct config options)
{
    static const char mode[] = "delete.tombstone.handling.mode";
    static const char *const modes[] = {
        "tombstone", "delete-to-tombstone", "drop", "rewrite", "rewrite-with-tombstone", NULL,
    };
    static const struct handling handlings[] = {
        {false, true}, {false, true}, {false, false}, {true, false}, {true, true},
    };
    bool is_old =
        config_has(options, "delete.handling.mode") || config_has(options, "drop.tombstones");
    if (is_old && !config_has(options, mode))
        return old_handling(options);
    import_needless(im, options, CHOICES("delete.handling.mode", "drop.tombstones"));
    return handlings[config_choice(options, mode, modes)];
}

/* kspec takes `debezium` only as the first transform. */
static struct draft *add_first(struct importer *im, struct draft **item)
{
    struct draft *options = import_step(im, "debezium");
    draft_last_to_front(im->transforms);
    *item = im->transforms->children.items[0];
    im->unwraps = true;
    return options;
}

/* Of `op`, `source.ts_ms` or `op:kind`, without the prefix. */
static const char *added_name(struct importer *im, const char *entry)
{
    if (strchr(entry, ':'))
        return strchr(entry, ':') + 1;
    struct ks_strings steps = config_split(im->arena, entry, ".");
    return ks_join(im->arena, &steps, "_");
}

static void import_added_fields(struct importer *im, struct config options, struct draft *unwrap)
{
    struct ks_strings fields = variables_escape_all(im, config_list(options, "add.fields"));
    const char *prefix = config_exact(options, "add.fields.prefix");
    if (!fields.count)
        return;
    draft_texts(unwrap, "add_fields", &fields);
    if (!prefix || strcmp(prefix, "__") == 0)
        return;
    struct draft *renames = draft_map(import_step(im, "replace_field"), "renames");
    ks_each(field, &fields) {
        const char *name = added_name(im, *field);
        draft_text(renames, ks_format(im->arena, "__%s", name),
                   ks_format(im->arena, "%s%s", variables_escape(im, prefix), name));
    }
}

static void import_deletes(struct importer *im, struct config options, struct draft *unwrap,
                           struct draft *item)
{
    struct handling handling = read_handling(im, options);
    bool deletes =
        handling.tombstone && config_flag(im->config, "delete.enabled", im->always_deletes);
    draft_text(unwrap, "deletes", deletes ? "delete" : handling.marked_row ? "rewrite" : "drop");
    /* kspec would take a tombstone without its event for a delete, where Connect wrote nothing. */
    im->skips_tombstones = handling.marked_row && !deletes;
    if (handling.tombstone && !deletes)
        draft_note(item, "Assumed: a delete is not to remove its row, as delete.enabled is off.");
    if (deletes && handling.marked_row) {
        struct draft *mark = import_step(im, "insert_field");
        draft_text(mark, "static_field", "__deleted");
        draft_text(mark, "static_value", "false");
    }
}

static struct draft *unwrap_with(struct importer *im, struct config options)
{
    if (im->edits_value || im->unwraps)
        config_refuse(options, "type", "follows a transform that works on the whole change event")
            ->help = "kspec unwraps first, so that transform now sees the row; check it";
    struct draft *item, *unwrap = add_first(im, &item);
    import_deletes(im, options, unwrap, item);
    draft_text(unwrap, "truncates", "skip");
    import_added_fields(im, options, unwrap);

    const char *condition = predicate_of(im, options);
    if (condition)
        draft_note(item, "Differs: every change event is unwrapped, not only where %s.", condition);
    if (config_take(options, "route.by.field"))
        config_refuse(options, "route.by.field", "takes the topic from each row")->help =
            "add a route with `when` and `table` for each value that the field can have";
    im->adds_headers = config_has(options, "add.headers");
    import_needless(im, options, CHOICES("add.headers", "add.headers.prefix"));
    return unwrap;
}

void import_unwrap(struct importer *im, struct config options)
{
    unwrap_with(im, options);
}

void import_unwrap_documents(struct importer *im, struct config options)
{
    struct draft *unwrap = unwrap_with(im, options), *item = im->transforms->children.items[0];
    draft_true(unwrap, "documents");
    im->has_documents = im->reads_key = true;
    if (read_handling(im, options).marked_row)
        draft_note(item, "Differs: __deleted is text, where Connect wrote a boolean.");
    const char *delimiter = config_exact(options, "flatten.struct.delimiter");
    if (config_flag(options, "flatten.struct", false))
        draft_text(import_step(im, "flatten"), "delimiter",
                   delimiter ? variables_escape(im, delimiter) : "_");
    if (config_choice(options, "array.encoding", CHOICES("array", "document")))
        config_refuse(options, "array.encoding", "made a field of each item of an array")->help =
            "select those with sql, as in `tags[0] AS tags__0`";
    import_needless(im, options, CHOICES("delete.tombstone.handling.mode.rewrite-with-id"));
    config_refuse(options, "type", "made columns of whatever fields each document had")->help =
        "name them under source.value, as in `fields: {_id: string, name: string}`";
}

void import_change_events(struct importer *im)
{
    bool truncates = config_flag(im->config, "truncate.enabled", false);
    if (im->unwraps)
        return;
    struct draft *item, *unwrap = add_first(im, &item);
    draft_text(unwrap, "deletes",
               config_flag(im->config, "delete.enabled", false) ? "delete" : "drop");
    draft_text(unwrap, "truncates", truncates ? "truncate" : "skip");
    draft_note(item, "Assumed: the source does not flatten deletes into rows with __deleted. To "
                     "keep such rows, set `deletes: rewrite`.");
    if (im->edits_value)
        draft_note(item, "Differs: the transforms below see the row, not the whole change event.");
}
