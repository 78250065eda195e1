/* Collects diagnostics. */
#include "compiler/diag/diag.h"

#include <string.h>

#include "compiler/diag/compilation.h"

enum {
    MAX_KEPT = 500 /* of each severity */
};

static size_t count_of(const struct compilation *c, bool warnings)
{
    size_t count = 0;
    ks_each(diagnostic, &c->diagnostics)
        count += (*diagnostic)->is_warning == warnings;
    return count;
}

size_t diag_error_count(const struct compilation *c)
{
    return count_of(c, false);
}

size_t diag_warning_count(const struct compilation *c)
{
    return count_of(c, true);
}

static bool is_repeat(const struct compilation *c, const struct diagnostic *latest)
{
    ks_each(item, &c->diagnostics) {
        const struct diagnostic *earlier = *item;
        if (earlier->code == latest->code && earlier->is_warning == latest->is_warning &&
            earlier->span.source == latest->span.source &&
            earlier->span.start == latest->span.start &&
            strcmp(earlier->message, latest->message) == 0)
            return true;
    }
    return false;
}

static struct diagnostic *add(struct compilation *c, bool is_warning, struct span span,
                              enum diag_code code, const char *message)
{
    struct diagnostic *diagnostic = ks_new(&c->arena, struct diagnostic);
    *diagnostic = (struct diagnostic){.is_warning = is_warning,
                                      .code = code,
                                      .span = span,
                                      .message = message,
                                      .at_version = c->at_version};
    if (count_of(c, is_warning) < MAX_KEPT && !is_repeat(c, diagnostic))
        ks_push(&c->arena, &c->diagnostics, diagnostic);
    return diagnostic;
}

struct diagnostic *diag_error(struct compilation *c, struct span span, enum diag_code code,
                              const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = ks_vformat(&c->arena, format, arguments);
    va_end(arguments);
    return add(c, false, span, code, message);
}

struct diagnostic *diag_warning(struct compilation *c, struct span span, enum diag_code code,
                                const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = ks_vformat(&c->arena, format, arguments);
    va_end(arguments);
    return add(c, true, span, code, message);
}

void diag_help(struct compilation *c, struct diagnostic *diagnostic, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    diagnostic->help = ks_vformat(&c->arena, format, arguments);
    va_end(arguments);
}
