/* What `letters` prints: the counts by cause and the records, as text or as JSON. */
#pragma once

#include "runtime/triage/viewer.h"

/* Zeroed but for `run`, it is ready. */
struct ks_report {
    const struct ks_run *run;
    int64_t waiting, chosen, shown;
    KS_LIST(struct ks_cause *) causes;
    struct ks_map cause_index;
    struct ks_buffer records; /* as text they wait for the counts, which come first */
    struct ks_arena arena;
};

/* Counts a chosen letter. `error` is fit to be shown, and `cause` is made from it. */
void ks_report_count(struct ks_report *report, const char *stage, const char *cause,
                     const char *error);

bool ks_report_has_room(const struct ks_report *report);

/* `shown` is NULL for a record that Kafka no longer has. */
void ks_report_show(struct ks_report *report, const struct ks_message *record, const char *error,
                    const struct ks_shown_record *shown);

enum ks_status ks_report_finish(struct ks_report *report, struct ks_error *error);
void ks_report_free(struct ks_report *report);
