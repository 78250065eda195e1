/* One pass over the letters counts the chosen ones, shows the first of them, and notes which a
 * discard would take. Only showing a record may need the registry, or Kafka to read it again. */
#include "runtime/triage/command.h"

#include <inttypes.h>
#include <string.h>

#include "runtime/source/reread.h"
#include "runtime/triage/cause.h"
#include "runtime/triage/discard.h"
#include "runtime/triage/report.h"

struct command {
    struct ks_run *run;
    struct ks_waiting waiting;
    struct ks_viewer viewer;
    struct ks_rereader rereader;
    struct ks_report report;
    struct ks_discard discard;
    struct ks_arena arena; /* for one letter */
};

static bool is_at_chosen_offset(const struct ks_letter_filter *filter, int64_t offset)
{
    ks_each(chosen, &filter->offsets)
        if (*chosen == offset)
            return true;
    return !filter->offsets.count;
}

static bool is_in_chosen_time(const struct ks_letter_filter *filter, const struct ks_value *time)
{
    return (filter->from == KS_NO_TIME || (!time->null && time->i >= filter->from)) &&
           (filter->to == KS_NO_TIME || (!time->null && time->i < filter->to));
}

/* The text is looked for in what is shown, since a search of the stored error would give away what
 * that hides. */
static bool is_chosen(const struct ks_letter_filter *filter, const struct ks_message *record,
                      const char *error, const char *cause)
{
    return (!filter->topic || strcmp(filter->topic, record->topic) == 0) &&
           (filter->partition < 0 || filter->partition == record->partition) &&
           is_at_chosen_offset(filter, record->offset) &&
           is_in_chosen_time(filter, &record->timestamp) &&
           (!filter->stage || strcmp(filter->stage, record->letter_stage) == 0) &&
           (!filter->cause || strcasestr(error, filter->cause) || strcasestr(cause, filter->cause));
}

static enum ks_status show(struct command *c, const struct ks_message *held, const char *why,
                           struct ks_error *error)
{
    struct ks_message record = *held;
    struct ks_shown_record shown;
    if (record.only_coordinates)
        KS_TRY(ks_reread(&c->rereader, &record, error));
    record.letter_stage = held->letter_stage;
    if (!record.bad_cause)
        KS_TRY(ks_viewer_show(&c->viewer, &record, &c->arena, &shown, error));
    ks_report_show(&c->report, &record, why, record.bad_cause ? NULL : &shown);
    return KS_OK;
}

static enum ks_status consider(struct command *c, const struct ks_letter *letter, bool *chosen,
                               struct ks_error *error)
{
    const struct ks_message *record = letter->record;
    const struct ks_stream *view;
    KS_TRY(ks_viewer_of_topic(&c->viewer, record->topic, &view, error));
    const char *why = ks_error_shown(&c->arena, view, record->letter_error, letter->is_from_kspec);
    const char *cause = ks_cause_of(&c->arena, why);
    c->report.waiting++;
    *chosen = is_chosen(&c->run->options.letters, record, why, cause);
    if (!*chosen)
        return KS_OK;
    ks_report_count(&c->report, record->letter_stage, cause, why);
    return ks_report_has_room(&c->report) ? show(c, record, why, error) : KS_OK;
}

static enum ks_status visit(void *context, const struct ks_letter *letter, struct ks_error *error)
{
    struct command *c = context;
    bool chosen = false;
    ks_arena_reset(&c->arena);
    if (letter->record)
        KS_TRY(consider(c, letter, &chosen, error));
    if (c->run->options.discard > 0)
        ks_discard_note(&c->discard, letter, chosen);
    return KS_OK;
}

/* The count keeps a mistyped filter, or letters that have come since, from being
 * discarded unseen. */
static enum ks_status discard(struct command *c, struct ks_error *error)
{
    int64_t chosen = c->report.chosen;
    if (chosen != c->run->options.discard)
        return ks_fail(error, KS_FAULT,
                       "%" PRId64 " letter%s chosen, and --discard says %" PRId64
                       ", so none was discarded",
                       chosen, chosen == 1 ? " is" : "s are", c->run->options.discard);
    KS_TRY(ks_discard_finish(&c->discard, error));
    ks_log(KS_INFO, "discarded %" PRId64 " dead letter%s", chosen, chosen == 1 ? "" : "s");
    return KS_OK;
}

static enum ks_status carry_out(struct command *c, struct ks_error *error)
{
    KS_TRY(ks_waiting_open(&c->waiting, c->run, error));
    KS_TRY(ks_waiting_visit(&c->waiting, visit, c, error));
    KS_TRY(ks_report_finish(&c->report, error));
    return c->run->options.discard < 0 ? KS_OK : discard(c, error);
}

enum ks_status ks_letters_command(struct ks_run *run, struct ks_error *error)
{
    struct command c = {.run = run,
                        .rereader = {.settings = run->settings, .group = run->group},
                        .report.run = run,
                        .discard.waiting = &c.waiting};
    ks_viewer_open(&c.viewer, run);
    enum ks_status status = carry_out(&c, error);
    ks_arena_free(&c.arena);
    ks_arena_free(&c.discard.arena);
    ks_report_free(&c.report);
    ks_rereader_close(&c.rereader);
    ks_viewer_close(&c.viewer);
    ks_waiting_close(&c.waiting);
    return status;
}
