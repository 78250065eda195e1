/* Finds the secrets that a spec spells out. */
#include <string.h>

#include "compiler/diag/password.h"
#include "compiler/spec/spec.h"
#include "runtime/base/buffer.h"
#include "runtime/base/variable.h"

#define UNKNOWN "\1" /* stands for what only the running program will know */

static void put_known(struct compilation *c, struct ks_buffer *out, const char *text)
{
    struct ks_pieces pieces = ks_variable_split(&c->arena, text);
    ks_each(piece, &pieces) {
        if (piece->kind == KS_PIECE_TEXT)
            ks_puts(out, piece->text);
        else if (piece->fallback && *piece->fallback)
            put_known(c, out, piece->fallback);
        else
            ks_puts(out, UNKNOWN);
    }
}

static bool holds_secret(struct compilation *c, const char *text, bool is_secret)
{
    struct ks_buffer buffer = {0};
    put_known(c, &buffer, text);
    const char *known = ks_buffer_finish(&buffer, &c->arena);
    if (is_secret)
        return known[strspn(known, UNKNOWN)] != '\0';
    for (size_t start, end = 0; password_find(known, &start, &end);)
        if (start + strspn(known + start, UNKNOWN) < end)
            return true;
    return false;
}

static void check_text(struct compilation *c, const char *name, struct text text, bool is_secret)
{
    if (!text.node || !holds_secret(c, text.value, is_secret))
        return;
    diag_error(c, text.node->span, DIAG_LITERAL_SECRET,
               "%s spells out a secret, which anyone could read in the binary", name)
        ->help = "write ${NAME} or ${file:PATH} in its place, without a default";
}

static void check_section(struct compilation *c, const struct option *table, const char *section)
{
    for (const struct option *option = table; option->name; option++) {
        const void *member = section + option->offset;
        if (option->kind == OPTION_SECTION)
            check_section(c, option->options, member);
        if (!(option->flags & OPTION_VARIABLES))
            continue;
        if (option->kind == OPTION_TEXT)
            check_text(c, option->name, *(const struct text *)member,
                       option->flags & OPTION_SECRET);
        if (option->kind != OPTION_PAIRS)
            continue;
        ks_each(pair, (const struct pairs *)member)
            check_text(c, pair->name.value, pair->value,
                       password_is_named(pair->name.value, strlen(pair->name.value)));
    }
}

/* Several words after "token:" are prose. */
static void check_comment(struct compilation *c, struct span comment)
{
    const char *text =
        ks_strndup(&c->arena, comment.source->text + comment.start, comment.end - comment.start);
    for (size_t start, end = 0; password_find(text, &start, &end);) {
        const char *value = ks_strndup(&c->arena, text + start, end - start);
        if (!strchr(value, ' ') && holds_secret(c, value, true))
            diag_error(c, (struct span){comment.source, comment.start + start, comment.start + end},
                       DIAG_LITERAL_SECRET, "a comment spells out a secret")
                ->help = "remove it: the binary holds the spec's whole text";
    }
}

static void check_comments(struct compilation *c, const struct source *file)
{
    for (size_t at = 0; at < file->size; at++) {
        if (file->text[at] != '#' || (at && !strchr(" \t\r\n", file->text[at - 1])))
            continue;
        struct span comment = {file, at, at};
        while (at < file->size && !strchr("\r\n", file->text[at]))
            comment.end = ++at;
        check_comment(c, comment);
    }
}

void spec_refuse_secrets(struct compilation *c, const struct spec *spec)
{
    check_section(c, spec_options, (const char *)spec);
    check_comments(c, spec->file);
    ks_each(base, &c->bases)
        check_comments(c, base->file);
}
