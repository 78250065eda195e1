#include "runtime/triage/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/base/output.h"
#include "runtime/base/printable.h"
#include "runtime/codecs/calendar.h"
#include "runtime/codecs/utf8.h"

/* As text. JSON has all of each. */
enum {
    USUAL_RECORDS = 10,
    MOST_CAUSES = 50,
    LONGEST_PART = 2000,
};

#define JSON_OPENING "{\"letters\":["
#define GONE "Kafka no longer has the record"

struct ks_cause {
    const char *stage;
    const char *text; /* the error itself, for as long as all its letters have the same */
    int64_t count;
    size_t rank; /* in the order of their first letters */
};

void ks_report_count(struct ks_report *report, const char *stage, const char *cause,
                     const char *error)
{
    struct ks_arena *arena = &report->arena;
    struct ks_buffer name = {0};
    ks_printf(&name, "%s %s", stage, cause);
    struct ks_cause *known = ks_map_find(&report->cause_index, ks_buffer_text(&name));
    if (!known) {
        known = ks_new(arena, struct ks_cause);
        *known = (struct ks_cause){ks_strdup(arena, stage), ks_strdup(arena, error), 0,
                                   report->causes.count};
        ks_push(arena, &report->causes, known);
        ks_map_set(&report->cause_index, arena, ks_buffer_text(&name), known);
    } else if (strcmp(known->text, error) != 0 && strcmp(known->text, cause) != 0) {
        known->text = ks_strdup(arena, cause);
    }
    known->count++;
    report->chosen++;
    ks_buffer_free(&name);
}

bool ks_report_has_room(const struct ks_report *report)
{
    const struct ks_options *options = &report->run->options;
    bool is_usual = options->limit == INT64_MAX && !options->json;
    return report->shown < (is_usual ? USUAL_RECORDS : options->limit);
}

static void put_text(struct ks_buffer *out, const char *text)
{
    ks_put_printable(out, text, strlen(text));
}

static void print(struct ks_buffer *out)
{
    fputs(ks_buffer_text(out), stdout);
    ks_buffer_truncate(out, 0);
}

/* Text. */

static void put_part(struct ks_buffer *out, const char *name, const struct ks_shown_part *part)
{
    size_t size = strlen(part->text);
    size_t cut = size > LONGEST_PART ? ks_utf8_prefix(part->text, LONGEST_PART) : size;
    ks_printf(out, "  %-8s %s", name, part->is_hex ? "0x" : "");
    ks_put_printable(out, part->text, cut);
    ks_puts(out, cut < size ? "... (--format json has the rest)\n" : "\n");
    if (!part->note)
        return;
    ks_printf(out, "  %-8s not decoded: ", "");
    put_text(out, part->note);
    ks_putc(out, '\n');
}

static void put_record(struct ks_buffer *out, const struct ks_message *record, const char *error,
                       const struct ks_shown_record *shown)
{
    char time[KS_TIME_TEXT];
    ks_puts(out, "\ntopic ");
    put_text(out, record->topic);
    ks_printf(out, ", partition %d, offset %" PRId64, record->partition, record->offset);
    if (!record->timestamp.null)
        ks_printf(out, ", at %.*sZ", (int)ks_print_timestamp(time, record->timestamp.i, KS_MILLIS),
                  time);
    ks_printf(out, "\n  %-8s ", "error");
    put_text(out, error);
    ks_putc(out, '\n');
    if (!shown) {
        ks_puts(out, "  " GONE "\n");
        return;
    }
    if (!record->key.null)
        put_part(out, "key", &shown->key);
    put_part(out, "value", &shown->value);
    if (record->headers.count)
        put_part(out, "headers", &shown->headers);
}

static void put_heading(const struct ks_report *report, struct ks_buffer *out)
{
    const struct ks_run *run = report->run;
    if (report->chosen < report->waiting)
        ks_printf(out, "%" PRId64 " of ", report->chosen);
    ks_printf(out, "%" PRId64 " dead letter%s of ", report->waiting,
              report->waiting == 1 ? "" : "s");
    ks_puts(out, run->errors.table ? "group " : "pipeline ");
    put_text(out, run->errors.table ? run->group : run->host->program->name);
    ks_puts(out, run->errors.table ? " in table " : " in topic ");
    put_text(out, run->errors.table ? run->errors.table : run->errors.topic);
    ks_putc(out, '\n');
}

static void print_text(struct ks_report *report, struct ks_buffer *out)
{
    put_heading(report, out);
    if (report->causes.count)
        ks_printf(out, "\n%7s  %-9s  %s\n", "LETTERS", "STAGE", "CAUSE");
    for (size_t i = 0; i < report->causes.count && i < MOST_CAUSES; i++) {
        const struct ks_cause *cause = report->causes.items[i];
        ks_printf(out, "%7" PRId64 "  %-9s  ", cause->count,
                  ks_printable(&report->arena, cause->stage));
        put_text(out, cause->text);
        ks_putc(out, '\n');
    }
    if (report->causes.count > MOST_CAUSES)
        ks_printf(out, "and %zu rarer causes, which --format json lists\n",
                  report->causes.count - MOST_CAUSES);
    print(out);
    print(&report->records);
    if (report->shown && report->shown < report->chosen)
        printf("\nand %" PRId64 " more; --limit %" PRId64 " shows all\n",
               report->chosen - report->shown, report->chosen);
}

/* JSON. The letters come first, so that they need not be kept. */

static void put_member(struct ks_buffer *out, const char *name, const char *suffix,
                       const char *text)
{
    ks_printf(out, ",\"%s%s\":", name, suffix);
    ks_put_printable_json(out, text);
}

/* Its control characters can only be within strings, where their escapes mean the same. */
static void put_json_part(struct ks_buffer *out, const char *name, const struct ks_shown_part *part)
{
    if (part->is_hex) {
        put_member(out, name, "_hex", part->text);
    } else {
        ks_printf(out, ",\"%s\":", name);
        put_text(out, part->text);
    }
    if (part->note)
        put_member(out, name, "_note", part->note);
}

static void put_json_record(struct ks_buffer *out, const struct ks_message *record,
                            const char *error, const struct ks_shown_record *shown)
{
    ks_puts(out, "\n{\"topic\":");
    ks_put_printable_json(out, record->topic);
    ks_printf(out, ",\"partition\":%d,\"offset\":%" PRId64, record->partition, record->offset);
    if (record->timestamp.null)
        ks_puts(out, ",\"timestamp\":null");
    else
        ks_printf(out, ",\"timestamp\":%ld", record->timestamp.i);
    put_member(out, "stage", "", record->letter_stage);
    put_member(out, "error", "", error);
    if (shown) {
        put_json_part(out, "key", &shown->key);
        put_json_part(out, "value", &shown->value);
        put_json_part(out, "headers", &shown->headers);
    } else {
        put_member(out, "note", "", GONE);
    }
    ks_putc(out, '}');
}

static void print_json(const struct ks_report *report, struct ks_buffer *out)
{
    ks_printf(out, "%s\n],\"causes\":[", report->shown ? "" : JSON_OPENING);
    ks_each(cause, &report->causes) {
        ks_printf(out, "%s\n{\"count\":%" PRId64, cause == report->causes.items ? "" : ",",
                  (*cause)->count);
        put_member(out, "stage", "", (*cause)->stage);
        put_member(out, "cause", "", (*cause)->text);
        ks_putc(out, '}');
    }
    ks_printf(out, "\n],\"count\":%" PRId64 ",\"total\":%" PRId64 "}\n", report->chosen,
              report->waiting);
    print(out);
}

void ks_report_show(struct ks_report *report, const struct ks_message *record, const char *error,
                    const struct ks_shown_record *shown)
{
    if (report->run->options.json) {
        ks_puts(&report->records, report->shown ? "," : JSON_OPENING);
        put_json_record(&report->records, record, error, shown);
        print(&report->records);
    } else {
        put_record(&report->records, record, error, shown);
    }
    report->shown++;
}

static int commonest_first(const void *first, const void *second)
{
    const struct ks_cause *a = *(struct ks_cause *const *)first;
    const struct ks_cause *b = *(struct ks_cause *const *)second;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return a->rank < b->rank ? -1 : 1;
}

enum ks_status ks_report_finish(struct ks_report *report, struct ks_error *error)
{
    if (report->causes.count)
        qsort((void *)report->causes.items, report->causes.count, sizeof(struct ks_cause *),
              commonest_first);
    struct ks_buffer out = {0};
    if (report->run->options.json)
        print_json(report, &out);
    else
        print_text(report, &out);
    ks_buffer_free(&out);
    return ks_flush_output(error);
}

void ks_report_free(struct ks_report *report)
{
    ks_buffer_free(&report->records);
    ks_arena_free(&report->arena);
}
