/* Lines, blocks and functions of C. */
#include "compiler/emit/function.h"

#include <string.h>

#include "runtime/base/buffer.h"

enum {
    INDENT = 4
};

static const char *formatted(struct emitter *e, const char *format, va_list arguments)
{
    return ks_vformat(&e->c->arena, format, arguments);
}

static void put_lines(struct ks_buffer *out, int margin, const char *lines)
{
    while (*lines) {
        int size = (int)strcspn(lines, "\n");
        ks_printf(out, "%*s%.*s\n", size ? margin : 0, "", size, lines);
        lines += size + (lines[size] == '\n');
    }
}

void emit_lines(struct emitter *e, const char *lines)
{
    put_lines(&e->function->text, INDENT * e->function->indent, lines);
}

void emit_line(struct emitter *e, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    emit_lines(e, formatted(e, format, arguments));
    va_end(arguments);
}

void emit_blank(struct emitter *e)
{
    const struct ks_buffer *text = &e->function->text;
    if (ks_buffer_size(text) > 1 && text->at[-2] != '\n' && text->at[-2] != '{')
        ks_putc(&e->function->text, '\n');
}

static void enter_block(struct function *f)
{
    f->indent++;
    f->block++;
}

static void set_local(struct emitter *e, const void *what, const char *name)
{
    ks_map_put(&e->function->locals, &e->c->arena, (const void *)&what, sizeof what, name);
}

static void leave_block(struct emitter *e)
{
    struct function *f = e->function;
    f->indent--;
    f->block--;
    while (f->computed.count && f->computed.items[f->computed.count - 1].block > f->block)
        set_local(e, f->computed.items[--f->computed.count].what, NULL);
}

void emit_open(struct emitter *e, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *head = formatted(e, format, arguments);
    va_end(arguments);
    emit_line(e, "%s%s{", head, *head ? " " : "");
    enter_block(e->function);
}

void emit_else(struct emitter *e, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    leave_block(e);
    emit_open(e, "} %s", formatted(e, format, arguments));
    va_end(arguments);
}

void emit_close(struct emitter *e)
{
    leave_block(e);
    emit_line(e, "}");
}

void emit_comment(struct emitter *e, const char *text)
{
    emit_line(e, "%s", c_comment(e, text));
}

/* From the start of one line to that of another; negative when that is an earlier one. */
static int lines_between(const struct source *source, size_t from, size_t to)
{
    if (to < from)
        return -lines_between(source, to, from);
    int line, column;
    struct source rest = {source->path, source->text + from, source->size - from};
    span_position((struct span){&rest, to - from, to - from}, &line, &column);
    return line - 1;
}

void emit_origin(struct emitter *e, struct span span)
{
    struct function *f = e->function;
    if (!span.source)
        return;
    if (span.source != f->shown.source) {
        f->shown = (struct span){0};
        f->lines_before = 0;
    } else if (span.start >= f->shown.start && span.start <= f->shown.end) {
        return;
    }

    const char *text = span.source->text;
    size_t start = span.start;
    while (start > 0 && text[start - 1] != '\n' && text[start - 1] != '\r')
        start--;
    f->lines_before += lines_between(span.source, f->shown.start, start);
    f->shown = (struct span){span.source, start, start + strcspn(text + start, "\r\n")};

    start += strspn(text + start, " \t-");
    emit_comment(e, ks_format(&e->c->arena, "%s:%d: %.*s", basename(span.source->path),
                              f->lines_before + 1, (int)(f->shown.end - start), text + start));
}

void emit_step(struct emitter *e, enum ks_stage stage, const char *field, const char *call, ...)
{
    static const char *const macros[] = {
        [KS_STAGE_READ] = "KS_READ",
        [KS_STAGE_TRANSFORM] = "KS_COMPUTE",
        [KS_STAGE_WRITE] = "KS_WRITE",
    };
    va_list arguments;
    va_start(arguments, call);
    emit_line(e, "%s(%s, %s);", macros[stage], formatted(e, call, arguments),
              c_string(e, field ? field : "$value"));
    va_end(arguments);
}

struct aside emit_aside(struct emitter *e)
{
    struct function *f = e->function;
    struct aside aside = {f->text, f->indent};
    enter_block(f);
    f->text = (struct ks_buffer){0};
    f->indent = 0;
    return aside;
}

const char *emit_aside_end(struct emitter *e, struct aside aside)
{
    struct function *f = e->function;
    const char *lines = ks_buffer_finish(&f->text, &e->c->arena);
    leave_block(e);
    f->text = aside.text;
    f->indent = aside.indent;
    return lines;
}

const char *emit_recall(const struct emitter *e, const void *what)
{
    return ks_map_get(&e->function->locals, (const void *)&what, sizeof what);
}

const char *emit_remember(struct emitter *e, const void *what, const char *name)
{
    ks_push(&e->c->arena, &e->function->computed, {what, e->function->block});
    set_local(e, what, name);
    return name;
}

static const char *signature(struct emitter *e, const char *name, const char *parameters)
{
    return ks_format(&e->c->arena, "static int %s(struct ks_record *rec%s%s)", name,
                     *parameters ? ", " : "", parameters);
}

void emit_function(struct emitter *e, const char *name, const char *parameters)
{
    /* One that starts within another is a helper, which helpers before it may call. */
    if (e->function)
        ks_printf(&e->declarations, "%s;\n", signature(e, name, parameters));

    struct function *f = ks_new(&e->c->arena, struct function);
    f->outer = e->function;
    e->function = f;
    emit_line(e, "%s\n{", signature(e, name, parameters));
    enter_block(f);
}

void emit_function_end(struct emitter *e)
{
    struct function *f = e->function;
    emit_close(e);
    ks_printf(&e->definitions, "%s\n", ks_buffer_finish(&f->text, &e->c->arena));
    e->function = f->outer;
}

const char *emit_helper(struct emitter *e, const char *job, const void *subject, const char *hint,
                        bool *is_new)
{
    struct ks_arena *arena = &e->c->arena;
    const char *key = ks_format(arena, "%s %p", job, subject);
    const char *name = ks_map_find(&e->helpers, key);
    *is_new = !name;
    if (!name) {
        name = c_global(e, ks_format(arena, "%s_%s", job, hint ? hint : "value"));
        ks_map_set(&e->helpers, arena, key, name);
    }
    return name;
}

const char *emit_template(struct compilation *c, const char *text, const struct hole *holes)
{
    struct ks_buffer out = {0};
    while (*text) {
        size_t size = strcspn(text, "\n"), margin = strspn(text, " ");
        const char *line = ks_strndup(&c->arena, text + margin, size - margin);
        const struct hole *hole = holes;
        while (hole->name && strcmp(line, ks_format(&c->arena, "/* @%s */", hole->name)) != 0)
            hole++;
        if (hole->name)
            put_lines(&out, (int)margin, hole->lines);
        else
            ks_printf(&out, "%.*s\n", (int)size, text);
        text += size + (text[size] == '\n');
    }
    return ks_buffer_finish(&out, &c->arena);
}
