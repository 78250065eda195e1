#include "runtime/program/pages.h"

#include <inttypes.h>
#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/base/clock.h"
#include "runtime/base/settings.h"
#include "runtime/base/wait.h"
#include "runtime/metrics/server.h"
#include "runtime/source/lag.h"

static const struct {
    const char *labels;
    const char *complaint; /* NULL if the copy is ready however long that takes */
} waits[KS_WAIT_KINDS] = {
    [KS_WAIT_SINK] = {"{for=\"sink\"}", "waiting for the sink"},
    [KS_WAIT_KAFKA] = {"{for=\"kafka\"}", "waiting for Kafka"},
    [KS_WAIT_REGISTRY] = {"{for=\"registry\"}", "waiting for the schema registry"},
    [KS_WAIT_RECORDS] = {"{for=\"records\"}", NULL},
};

/* Returns NULL if it is. */
static const char *why_not_ready(const struct ks_run *run)
{
    if (run->stopping)
        return "stopping";
    if (!run->metrics->started)
        return "starting";
    if (run->metrics->in_outage)
        return "waiting out an outage";
    for (enum ks_wait_kind kind = 0; kind < KS_WAIT_KINDS; kind++)
        if (waits[kind].complaint && ks_waits_longest(kind) >= KS_WAIT_WARNING)
            return waits[kind].complaint;
    return NULL;
}

/* The page, and the metric whose samples come next. */
struct page {
    struct ks_buffer *text;
    const char *name;
};

static void begin(struct page *page, const char *type, const char *name, const char *help)
{
    page->name = name;
    ks_printf(page->text, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void sample(struct page *page, const char *labels, int64_t value)
{
    ks_printf(page->text, "%s%s %" PRId64 "\n", page->name, labels, value);
}

static void distribution(struct page *page, const struct ks_histogram *histogram)
{
    int64_t count = 0, millis = histogram->millis;
    for (size_t i = 0; i < KS_COUNT(ks_bucket_bounds); i++) {
        count += histogram->buckets[i];
        ks_printf(page->text, "%s_bucket{le=\"%g\"} %" PRId64 "\n", page->name,
                  ks_bucket_bounds[i] / 1000.0, count);
    }
    count += histogram->buckets[KS_BUCKETS - 1];
    sample(page, "_bucket{le=\"+Inf\"}", count);
    ks_printf(page->text, "%s_sum %.3f\n", page->name, (double)millis / 1000);
    sample(page, "_count", count);
}

static void print_delay(struct page *page, int64_t oldest)
{
    int64_t millis = oldest ? ks_wall_millis() - oldest : 0;
    begin(page, "gauge", "kspec_source_delay_seconds",
          "The age of the oldest change that has been read, and not committed.");
    ks_printf(page->text, "%s %.3f\n", page->name, millis > 0 ? (double)millis / 1000 : 0);
}

static void print_progress(struct page *page, const struct ks_run *run)
{
    const struct ks_metrics *metrics = run->metrics;
    begin(page, "counter", "kspec_records_total", "Committed records, by what became of them.");
    sample(page, "{outcome=\"written\"}", run->outcomes[KS_OUTCOME_WRITTEN]);
    sample(page, "{outcome=\"unmatched\"}", run->outcomes[KS_OUTCOME_UNMATCHED]);
    sample(page, "{outcome=\"filtered\"}", run->outcomes[KS_OUTCOME_FILTERED]);
    sample(page, "{outcome=\"skipped_tombstone\"}", run->outcomes[KS_OUTCOME_TOMBSTONE]);
    sample(page, "{outcome=\"superseded\"}", run->outcomes[KS_OUTCOME_SUPERSEDED]);
    sample(page, "{outcome=\"bad\"}", run->outcomes[KS_OUTCOME_BAD]);
    begin(page, "counter", "kspec_written_rows_total", "The writes and deletes that they made.");
    sample(page, "", metrics->rows);
    begin(page, "counter", "kspec_written_bytes_total", "Their rows, as encoded for the sink.");
    sample(page, "", metrics->bytes);
    begin(page, "gauge", "kspec_lag_offsets", "From what is written to the partition's end.");
    ks_lag_print(metrics->lag, page->name, page->text);
    if (run->replica.may_merge)
        print_delay(page, metrics->oldest_change);
    begin(page, "histogram", "kspec_batch_seconds", "From a batch's first record to its commit.");
    distribution(page, &metrics->batch_time);
    begin(page, "histogram", "kspec_commit_seconds", "The sink's time to write and commit one.");
    distribution(page, &metrics->commit_time);
}

static void print_condition(struct page *page, const struct ks_run *run)
{
    const struct ks_metrics *metrics = run->metrics;
    begin(page, "counter", "kspec_errors_total", "Failures that did not stop the program.");
    sample(page, "{class=\"outage\"}", metrics->outages);
    sample(page, "{class=\"fenced\"}", metrics->fencings);
    sample(page, "{class=\"table_changed\"}", metrics->table_changes);
    sample(page, "{class=\"bad_record\"}", run->outcomes[KS_OUTCOME_BAD]);
    begin(page, "counter", "kspec_compilations_total", "For new schemas and changed tables.");
    sample(page, "{result=\"ok\"}", metrics->compilations);
    sample(page, "{result=\"failed\"}", metrics->failed_compilations);
    begin(page, "gauge", "kspec_wait_seconds", "How long the oldest wait has lasted by now.");
    for (enum ks_wait_kind kind = 0; kind < KS_WAIT_KINDS; kind++)
        sample(page, waits[kind].labels, ks_waits_longest(kind) / 1000);
    begin(page, "gauge", "kspec_ready", "1 while /readyz answers 200.");
    sample(page, "", !why_not_ready(run));
    begin(page, "gauge", "kspec_build_info", "The version of kspec.");
    sample(page, "{version=\"" KS_VERSION "\"}", 1);
}

static enum ks_http_code write_page(void *context, const char *path, struct ks_buffer *body)
{
    const struct ks_run *run = context;
    if (strcmp(path, "/metrics") == 0) {
        struct page page = {.text = body};
        print_progress(&page, run);
        print_condition(&page, run);
        return KS_HTTP_OK;
    }
    if (strcmp(path, "/healthz") == 0) {
        ks_puts(body, "alive\n");
        return KS_HTTP_OK;
    }
    if (strcmp(path, "/readyz") == 0) {
        const char *why = why_not_ready(run);
        ks_printf(body, "%s\n", why ? why : "ready");
        return why ? KS_HTTP_UNAVAILABLE : KS_HTTP_OK;
    }
    ks_puts(body, "the pages are /metrics, /healthz and /readyz\n");
    return KS_HTTP_NOT_FOUND;
}

enum ks_status ks_pages_serve(struct ks_run *run, struct ks_error *error)
{
    /* These run beside the pipeline, which has the port. */
    if (!run->from_kafka || run->revisits || run->options.dry_run)
        return KS_OK;
    struct ks_settings settings = {.list = run->settings, .arena = &run->arena, .error = error};
    const char *text = ks_setting_text(&settings, "runtime.metrics");
    if (settings.status != KS_OK || !text || !*text)
        return settings.status;
    struct ks_address address;
    if (!ks_address_parse(text, &address))
        return ks_fail(error, KS_FAULT, "runtime.metrics is \"%s\": %s", text, KS_ADDRESS_HELP);

    struct ks_metrics *metrics = run->metrics;
    metrics->lag = ks_new(&run->arena, struct ks_lag);
    KS_TRY(ks_lag_open(metrics->lag, run->settings, error));
    KS_TRY(ks_server_start(&address, (struct ks_pages){write_page, run}, &metrics->server, error));
    ks_log(KS_INFO, "serving /metrics, /healthz and /readyz on %s, port %s", address.host,
           address.port);
    return KS_OK;
}
