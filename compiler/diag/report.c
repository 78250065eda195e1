/* Prints diagnostics: for people, as JSON, as GitHub's workflow commands, and as SARIF 2.1. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/diag/compilation.h"
#include "compiler/diag/excerpt.h"
#include "runtime/base/buffer.h"
#include "runtime/base/printable.h"

#define BOLD "\033[1m"
#define RED "\033[1;31m"
#define YELLOW "\033[1;33m"
#define BLUE "\033[1;34m"
#define CYAN "\033[1;36m"
#define PLAIN "\033[0m"

const char *const diag_format_names[] = {"text", "json", "github", "sarif", NULL};

/* A diagnostic, with what every format needs worked out. */
struct entry {
    const struct diagnostic *diagnostic;
    size_t source_rank, rank; /* when its source, and it, first came up */
    const char *path;         /* NULL when it has no place */
    int line, column;
    const char *severity;
    const char *note; /* the schema version and the spec that it arose in, or NULL */
    struct ks_arena *arena;
};

static void paint(const struct diag_report *report, const char *colour)
{
    if (report->colour)
        ks_puts(report->out, colour);
}

static void put_painted(const struct diag_report *report, const char *colour, const char *text)
{
    paint(report, colour);
    ks_put_printable(report->out, text, strlen(text));
    paint(report, PLAIN);
}

static void print_excerpt(const struct diag_report *report, const struct entry *entry,
                          const char *colour)
{
    struct excerpt excerpt = excerpt_of(entry->arena, entry->diagnostic->span);
    const char *gutter = ks_format(entry->arena, "%4d |", entry->line);
    put_painted(report, BLUE, gutter);
    ks_printf(report->out, "%s%s\n", *excerpt.text ? " " : "", excerpt.text);
    put_painted(report, BLUE, ks_format(entry->arena, "%*s", (int)strlen(gutter), "|"));
    ks_printf(report->out, " %*s", (int)excerpt.indent, "");
    paint(report, colour);
    for (size_t i = 0; i == 0 || i < excerpt.width; i++)
        ks_putc(report->out, '^');
    paint(report, PLAIN);
    ks_putc(report->out, '\n');
}

static void print_remark(const struct diag_report *report, const char *label, const char *text)
{
    put_painted(report, CYAN, label);
    for (int indent = 1; *text; indent = (int)strlen(label) + 1) {
        size_t size = strcspn(text, "\n");
        ks_printf(report->out, "%*s", size ? indent : 0, "");
        ks_put_printable(report->out, text, size);
        ks_putc(report->out, '\n');
        text += size + (text[size] == '\n');
    }
}

static void print_text(const struct diag_report *report, const struct entry *entry)
{
    const struct diagnostic *diagnostic = entry->diagnostic;
    const char *colour = diagnostic->is_warning ? YELLOW : RED;
    if (entry->path)
        put_painted(report, BOLD,
                    ks_format(entry->arena, "%s:%d:%d: ", entry->path, entry->line, entry->column));
    put_painted(report, colour,
                ks_format(entry->arena, "%s[K%04d]", entry->severity, (int)diagnostic->code));
    put_painted(report, BOLD, ks_format(entry->arena, ": %s", diagnostic->message));
    ks_putc(report->out, '\n');
    if (entry->path)
        print_excerpt(report, entry, colour);
    if (entry->note)
        print_remark(report, "note:", entry->note);
    if (diagnostic->help)
        print_remark(report, "help:", diagnostic->help);
}

/* For the formats that have no place for a note. */
static const char *message_with_note(const struct entry *entry)
{
    const char *message = entry->diagnostic->message;
    return entry->note ? ks_format(entry->arena, "%s (%s)", message, entry->note) : message;
}

static const char *message_with_help(const struct entry *entry)
{
    if (!entry->diagnostic->help)
        return message_with_note(entry);
    return ks_format(entry->arena, "%s\nhelp: %s", message_with_note(entry),
                     entry->diagnostic->help);
}

static const char *json(struct ks_arena *arena, const char *text)
{
    if (!text)
        return "null";
    struct ks_buffer out = {0};
    ks_put_printable_json(&out, text);
    return ks_buffer_finish(&out, arena);
}

static void print_json(const struct diag_report *report, const struct entry *entry)
{
    ks_printf(report->out,
              "%s\n  {\"file\": %s, \"line\": %d, \"column\": %d, \"severity\": \"%s\", "
              "\"code\": \"K%04d\", \"message\": %s, \"help\": %s}",
              report->count ? "," : "", json(entry->arena, entry->path), entry->line, entry->column,
              entry->severity, (int)entry->diagnostic->code,
              json(entry->arena, message_with_note(entry)),
              json(entry->arena, entry->diagnostic->help));
}

static const char *percent_encoded(struct ks_arena *arena, const char *text, bool (*keeps)(int))
{
    struct ks_buffer out = {0};
    for (const ks_u8 *at = (const ks_u8 *)text; *at; at++)
        ks_printf(&out, keeps(*at) ? "%c" : "%%%02X", *at);
    return ks_buffer_finish(&out, arena);
}

static bool suits_command(int byte)
{
    return byte != '%' && !iscntrl(byte);
}

static bool suits_property(int byte)
{
    return suits_command(byte) && byte != ':' && byte != ',';
}

static bool suits_uri(int byte)
{
    return isalnum(byte) || strchr("/-._~", byte);
}

static void print_github(const struct diag_report *report, const struct entry *entry)
{
    ks_printf(report->out, "::%s ", entry->severity);
    if (entry->path)
        ks_printf(report->out, "file=%s,line=%d,col=%d,",
                  percent_encoded(entry->arena, entry->path, suits_property), entry->line,
                  entry->column);
    ks_printf(report->out, "title=K%04d::%s\n", (int)entry->diagnostic->code,
              percent_encoded(entry->arena, message_with_help(entry), suits_command));
}

static void begin_sarif(const struct diag_report *report)
{
    static const struct {
        int code;
        const char *summary;
    } rules[] = {
#define CODE(number, name, summary) {(number), (summary)},
#include "compiler/diag/codes.def"
#undef CODE
    };
    ks_puts(report->out,
            "{\"version\": \"2.1.0\", \"runs\": [{\"columnKind\": \"unicodeCodePoints\",\n"
            "\"tool\": {\"driver\": {\"name\": \"kspec\", \"rules\": [");
    for (size_t i = 0; i < KS_COUNT(rules); i++) {
        ks_printf(report->out,
                  "%s\n  {\"id\": \"K%04d\", \"shortDescription\": {\"text\": ", i ? "," : "",
                  rules[i].code);
        ks_put_printable_json(report->out, rules[i].summary);
        ks_puts(report->out, "}}");
    }
    ks_puts(report->out, "\n]}},\n\"results\": [");
}

static void print_sarif(const struct diag_report *report, const struct entry *entry)
{
    ks_printf(report->out,
              "%s\n  {\"ruleId\": \"K%04d\", \"level\": \"%s\", \"message\": {\"text\": %s}",
              report->count ? "," : "", (int)entry->diagnostic->code, entry->severity,
              json(entry->arena, message_with_help(entry)));
    if (entry->path)
        ks_printf(report->out,
                  ", \"locations\": [{\"physicalLocation\": {\"artifactLocation\": "
                  "{\"uri\": \"%s\"}, \"region\": {\"startLine\": %d, \"startColumn\": %d}}}]",
                  percent_encoded(entry->arena, entry->path, suits_uri), entry->line,
                  entry->column);
    ks_putc(report->out, '}');
}

static void (*const printers[])(const struct diag_report *, const struct entry *) = {
    [DIAG_AS_TEXT] = print_text,
    [DIAG_AS_JSON] = print_json,
    [DIAG_AS_GITHUB] = print_github,
    [DIAG_AS_SARIF] = print_sarif,
};

/* A line of a shared file may be at fault for only one of the specs that extend it. */
static const char *note_on(struct ks_arena *arena, const struct compilation *c,
                           const struct diagnostic *diagnostic)
{
    struct ks_strings notes = {0};
    if (diagnostic->at_version)
        ks_push(arena, &notes, ks_format(arena, "in %s", diagnostic->at_version));
    ks_each(base, &c->bases)
        if (base->file == diagnostic->span.source && c->spec_file)
            ks_push(arena, &notes, ks_format(arena, "as part of %s", c->spec_file->path));
    if (c->bases.count && diagnostic->code == DIAG_OPTION_CONFLICT)
        ks_push(arena, &notes, "the spec can set an inherited key to null, which removes it");
    return notes.count ? ks_join(arena, &notes, ", ") : NULL;
}

static struct entry entry_for(struct ks_arena *arena, const struct compilation *c, size_t rank)
{
    const struct diagnostic *diagnostic = c->diagnostics.items[rank];
    const struct source *source = diagnostic->span.source;
    struct entry entry = {.diagnostic = diagnostic,
                          .rank = rank,
                          .path = source ? source->path : NULL,
                          .severity = diagnostic->is_warning ? "warning" : "error",
                          .note = note_on(arena, c, diagnostic),
                          .arena = arena};
    while (c->diagnostics.items[entry.source_rank]->span.source != source)
        entry.source_rank++;
    span_position(diagnostic->span, &entry.line, &entry.column);
    return entry;
}

static int in_source_order(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    if (a->source_rank != b->source_rank)
        return a->source_rank < b->source_rank ? -1 : 1;
    if (a->diagnostic->span.start != b->diagnostic->span.start)
        return a->diagnostic->span.start < b->diagnostic->span.start ? -1 : 1;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

void diag_report_begin(struct diag_report *report)
{
    if (report->format == DIAG_AS_JSON)
        ks_putc(report->out, '[');
    else if (report->format == DIAG_AS_SARIF)
        begin_sarif(report);
}

void diag_report_add(struct diag_report *report, const struct compilation *c)
{
    size_t count = c->diagnostics.count;
    if (!count)
        return;
    struct ks_arena arena = {0};
    struct entry *entries = ks_new_array(&arena, struct entry, count);
    for (size_t i = 0; i < count; i++)
        entries[i] = entry_for(&arena, c, i);
    qsort(entries, count, sizeof *entries, in_source_order);
    for (size_t i = 0; i < count; i++, report->count++)
        printers[report->format](report, &entries[i]);
    ks_arena_free(&arena);
}

void diag_report_end(struct diag_report *report)
{
    if (report->format == DIAG_AS_JSON)
        ks_puts(report->out, report->count ? "\n]\n" : "]\n");
    else if (report->format == DIAG_AS_SARIF)
        ks_puts(report->out, "\n]}]}\n");
}

void diag_print_as(const struct compilation *c, enum diag_format format, bool colour,
                   struct ks_buffer *out)
{
    struct diag_report report = {.format = format, .colour = colour, .out = out};
    diag_report_begin(&report);
    diag_report_add(&report, c);
    diag_report_end(&report);
}

void diag_print(const struct compilation *c, bool colour, struct ks_buffer *out)
{
    diag_print_as(c, DIAG_AS_TEXT, colour, out);
}
