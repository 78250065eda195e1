#include "runtime/run/run.h"

#include <poll.h>
#include <strings.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "runtime/base/log.h"
#include "runtime/base/plain_text.h"
#include "runtime/run/expression_variables.h"
#include "runtime/run/spellings.h"
#include "runtime/sink/sink.h"

static bool is_set_to(struct ks_settings *settings, const char *path, const char *word)
{
    const char *text = ks_setting_text(settings, path);
    return text && strcasecmp(text, word) == 0;
}

static void read_errors(struct ks_run *run, struct ks_settings *settings)
{
    if (is_set_to(settings, "errors.action", "skip"))
        run->errors.action = KS_ACTION_SKIP;
    if (is_set_to(settings, "errors.action", "dead_letter")) {
        run->errors.action = KS_ACTION_DEAD_LETTER;
        run->errors.table = ks_setting_text(settings, "errors.table");
        run->errors.topic = ks_setting_text(settings, "errors.topic");
        run->errors.keeps_coordinates = is_set_to(settings, "errors.keep", "coordinates");
    }
    run->errors.max_consecutive = ks_setting_number(settings, "errors.max_consecutive");
    run->errors.incompatible_is_bad =
        is_set_to(settings, "errors.incompatible_schema", "bad_record");
}

/* A topic is replayed like any other, under a group of its own, so no letter is written twice. */
static enum ks_status plan_replay(struct ks_run *run, struct ks_settings *settings)
{
    if (run->errors.action != KS_ACTION_DEAD_LETTER)
        return ks_fail(settings->error, KS_FAULT,
                       "there is nothing to %s: errors.action is not dead_letter",
                       run->options.command == KS_COMMAND_REPLAY ? "replay" : "list");
    run->errors.max_consecutive = 0;
    run->start_at_latest = false;
    run->from_kafka = run->errors.topic != NULL;
    if (run->from_kafka) {
        run->reads = (struct ks_topics){0};
        ks_push(&run->arena, &run->reads.names, run->errors.topic);
        if (run->options.group)
            run->pipeline_group = ks_setting_text(settings, "source.group");
        else
            run->group = ks_format(&run->arena, "%s-replay", run->group);
    }
    return settings->status;
}

static void read_source(struct ks_run *run, struct ks_settings *settings)
{
    ks_topics_open(&run->topics, settings);
    run->reads = run->topics;
    run->from_kafka = !run->host->input;
    run->start_at_latest = is_set_to(settings, "source.start", "latest");
    run->group = run->options.group;
    if (run->group)
        return;
    run->group_is_default = ks_setting_flag(settings, KS_DEFAULT_GROUP);

    /* An input has no offsets: its group only labels dead letters, and may be left unresolved. */
    struct ks_error ignored;
    struct ks_settings lenient = {.list = settings->list, .arena = &run->arena, .error = &ignored};
    run->group = ks_setting_text(run->from_kafka ? settings : &lenient, "source.group");
}

static void plan_replica(struct ks_run *run, struct ks_settings *settings)
{
    const char *transactions = run->topics.transactions;
    bool is_replay = ks_reads_letters(&run->options);
    if (transactions && run->stores_offsets && run->revisits && !is_replay)
        ks_log(KS_WARN, "a backfill writes events as they come, not as whole transactions");
    if (!ks_setting_flag(settings, KS_UNWRAPS_EVENTS) || !run->stores_offsets || run->revisits)
        return;
    const char *format = ks_setting_text(settings, "source.value.format");
    run->replica.may_merge = true;
    run->replica.format = format ? format : "bytes";
    run->replica.transactions = transactions;
    run->replica.deletes = !ks_setting_text(settings, "debezium.deletes") ||
                           is_set_to(settings, "debezium.deletes", "delete");
    run->replica.truncates = is_set_to(settings, "debezium.truncates", "truncate");
    run->replica.may_tear = is_set_to(settings, "debezium.torn_transactions", "accept");
    run->reads.with_transactions = transactions != NULL;
    if (transactions && !run->replica.may_tear)
        run->errors.action = KS_ACTION_STOP;
}

enum ks_status ks_run_open(struct ks_run *run, struct ks_error *error)
{
    const struct ks_options *options = &run->options;
    run->settings = run->host->program->settings;
    run->metrics = ks_new(&run->arena, struct ks_metrics);
    run->first_ids = ks_first_ids_open();
    run->spellings = ks_spellings_open();
    run->stop_event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);

    struct ks_plain_text plain = ks_plain_text_find(run->settings, &run->arena);
    if (plain.path)
        return ks_fail(error, KS_FAULT, "%s; %s", plain.message, plain.help);

    struct ks_settings settings = {.list = run->settings, .arena = &run->arena, .error = error};
    read_source(run, &settings);
    run->pipeline_group = run->group;
    read_errors(run, &settings);
    if (options->command != KS_COMMAND_OFFSETS && options->command != KS_COMMAND_LETTERS)
        run->variables = ks_variables_resolve(&settings, run->host->program->variables);
    run->create = ks_setting_flag(&settings, "sink.create");
    run->evolve = ks_setting_flag(&settings, "sink.evolve");
    run->workers = (int)ks_setting_number(&settings, "runtime.workers");
    run->connections = (int)ks_setting_number(&settings, "runtime.connections");
    run->batch.records = (size_t)ks_setting_number(&settings, "runtime.batch.records");
    run->batch.lingers = ks_setting_text(&settings, "runtime.batch.linger") != NULL;
    run->batch.linger = ks_setting_millis(&settings, "runtime.batch.linger");
    bool exactly_once = run->exactly_once = !is_set_to(&settings, "sink.delivery", "at_least_once");
    KS_TRY(settings.status);

    run->streams = ks_streams_index(run->host->program, &run->topics.names, &run->arena);
    bool replay = ks_reads_letters(options);
    if (replay)
        KS_TRY(plan_replay(run, &settings));
    run->revisits = replay || options->from != KS_NO_TIME || options->to != KS_NO_TIME;
    run->bounded = run->revisits || options->until_end;
    run->stores_offsets = run->from_kafka && exactly_once &&
                          run->host->sink->capabilities.stores_offsets && !options->dry_run;
    run->sink_commits = run->from_kafka && exactly_once &&
                        run->host->sink->capabilities.commits_offsets && !options->dry_run;
    if (!run->from_kafka || replay || options->dry_run || options->limit != INT64_MAX)
        run->workers = 1;
    run->budget = ks_budget_plan(&settings, run->workers, run->host->sink->cache);
    run->batch.bytes = run->budget.batch;
    plan_replica(run, &settings);
    return settings.status;
}

void ks_run_close(struct ks_run *run)
{
    ks_metrics_close(run->metrics);
    ks_topics_close(&run->topics);
    ks_first_ids_close(run->first_ids);
    ks_spellings_close(run->spellings);
    close(run->stop_event);
}

void ks_run_stop(struct ks_run *run)
{
    run->stopping = true;
    eventfd_write(run->stop_event, 1);
}

void ks_run_sleep(struct ks_run *run, int wake, int64_t millis)
{
    struct pollfd events[] = {{.fd = wake, .events = POLLIN},
                              {.fd = run->stop_event, .events = POLLIN}};
    eventfd_t count;
    if (poll(events, run->stopping ? 1 : 2, (int)millis) > 0 && events[0].revents)
        eventfd_read(wake, &count);
}
