#include "compiler/cli/input/input.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "compiler/cli/input/container.h"
#include "compiler/driver/files.h"
#include "compiler/sample/message.h"
#include "compiler/spec/encoding.h"
#include "runtime/codecs/json_scan.h"

enum {
    LARGEST_CONVERTED = 256 << 20
};

struct input {
    struct ks_input base;
    struct job *job;
    const char *name;
    FILE *file;
    struct container *container; /* NULL for JSON Lines */

    char *line;
    size_t capacity;
    long line_number;
    int64_t records;
};

static struct ks_message *next_message(struct input *input, struct ks_arena *arena)
{
    struct ks_message message = message_blank(&input->job->plan, input->records++);
    return ks_copy(arena, &message, sizeof message);
}

static enum ks_status next_body(struct ks_input *base, struct ks_arena *arena,
                                struct ks_message **out, struct ks_error *error)
{
    struct input *input = (struct input *)base;
    struct ks_message *message = next_message(input, arena);
    if (!message->topic)
        return ks_fail(error, KS_FAULT, "%s names no topic, so source.topics has to", input->name);
    if (strcmp(input->job->plan.spec->source.value.format.value, "avro") != 0)
        return ks_fail(error, KS_FAULT, "%s is Avro, and source.value is not", input->name);

    message->value_schema = container_schema(input->container);
    enum ks_status status = container_next(input->container, arena, &message->value, error);
    *out = status == KS_OK && !message->value.null ? message : NULL;
    return status;
}

/* What is wrong with a line may be that the file is not JSON Lines at all. */
static const char *remedy(const char *line, const struct diagnostic *mistake)
{
    if (mistake->code != DIAG_JSON_SYNTAX)
        return mistake->help;
    if (strstr(line, "\r{"))
        return "the lines end with a bare CR: save the file with LF or CRLF";
    if (line[strspn(line, " \t")] == '[')
        return "write one record on each line, not an array: `jq -c '.[]'` converts it";
    return "each line holds one whole JSON object, with no comment or trailing comma";
}

static enum ks_status explain(const struct input *input, const struct diagnostic *mistake,
                              struct ks_error *error)
{
    int line, column;
    span_position(mistake->span, &line, &column);
    const char *help = remedy(input->line, mistake);
    return ks_fail(error, KS_FAULT, "%s:%ld:%d: %s%s%s", input->name, input->line_number, column,
                   mistake->message, help ? "; " : "", help ? help : "");
}

static enum ks_status parse_line(struct input *input, size_t size, struct ks_arena *arena,
                                 struct ks_message *message, struct ks_error *error)
{
    struct compilation c = {0};
    struct source line = {input->name, input->line, size};
    const struct node *node =
        encoding_check(&c, &line) ? node_from_json(&c, (struct span){&line, 0, size}) : NULL;
    if (node)
        message_from_node(&c, &input->job->plan, node, arena, message);
    enum ks_status status =
        c.diagnostics.count ? explain(input, c.diagnostics.items[0], error) : KS_OK;
    ks_arena_free(&c.arena);
    return status;
}

static enum ks_status next_line(struct ks_input *base, struct ks_arena *arena,
                                struct ks_message **out, struct ks_error *error)
{
    struct input *input = (struct input *)base;
    *out = NULL;
    for (ssize_t size; (size = getline(&input->line, &input->capacity, input->file)) >= 0;) {
        input->line_number++;
        const ks_u8 *start = (const ks_u8 *)input->line;
        if (ks_json_skip_preamble(start, start + size) == start + size)
            continue;
        *out = next_message(input, arena);
        return parse_line(input, (size_t)size, arena, *out, error);
    }
    if (ferror(input->file))
        return ks_fail(error, KS_FAULT, "cannot read %s: %s", input->name, strerror(errno));
    return KS_OK;
}

static bool may_wait(struct ks_input *base)
{
    struct pollfd file = {.fd = fileno(((struct input *)base)->file), .events = POLLIN};
    return poll(&file, 1, 0) == 0;
}

/* JSON Lines that start with the byte order mark of UTF-16 or UTF-32 are converted as a whole. */
static FILE *in_utf8(struct ks_arena *arena, FILE *file, const char *name)
{
    int first = ungetc(getc(file), file);
    if (first != 0xff && first != 0xfe && first != 0)
        return file;
    const struct source *text = file_read_rest(arena, file, name, LARGEST_CONVERTED);
    return text ? fmemopen((void *)text->text, text->size, "r") : NULL;
}

struct ks_input *input_open(struct job *job, const char *path)
{
    bool is_stdin = strcmp(path, "-") == 0;
    FILE *file = is_stdin ? stdin : fopen(path, "rb");
    if (file)
        file = in_utf8(&job->c.arena, file, path);
    if (!file) {
        job_ok(job, ks_fail(&job->error, KS_FAULT, "cannot read %s: %s", path, strerror(errno)));
        return NULL;
    }

    struct input *input = ks_new(&job->c.arena, struct input);
    *input = (struct input){
        .base.next = next_line, .job = job, .name = is_stdin ? "<stdin>" : path, .file = file};
    job->has_input = true;
    struct stat kind;
    if (fstat(fileno(file), &kind) == 0 && !S_ISREG(kind.st_mode))
        input->base.may_wait = may_wait;
    if (container_is_next(file) &&
        job_ok(job, container_open(file, input->name, &input->container, &job->error))) {
        input->base.next = next_body;
        job->input_schema = container_schema(input->container);
    }
    return &input->base;
}

void input_close(struct ks_input *base)
{
    struct input *input = (struct input *)base;
    if (input->container)
        container_close(input->container);
    if (input->file != stdin)
        fclose(input->file);
    free(input->line);
}
