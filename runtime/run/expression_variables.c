#include "runtime/run/expression_variables.h"

#include <string.h>

#include "runtime/base/variable.h"
#include "runtime/codecs/utf8.h"

/* An empty file is refused like an empty variable: it is a secret that was never put there. */
static void check_files(struct ks_settings *settings, const struct ks_setting *written)
{
    struct ks_pieces pieces = ks_variable_split(settings->arena, written->text);
    ks_each(piece, &pieces) {
        if (piece->kind != KS_PIECE_FILE)
            continue;
        const char *alone = ks_format(settings->arena, "${file:%s}", piece->text);
        if (!*ks_setting_expand(settings, written->path, alone, NULL) && settings->status == KS_OK)
            settings->status = ks_fail(settings->error, KS_FAULT, "%s: the file %s is empty",
                                       written->path, piece->text);
    }
}

const struct ks_variable *ks_variables_resolve(struct ks_settings *settings,
                                               const struct ks_setting *written)
{
    KS_LIST(struct ks_variable) variables = {0};
    for (; written && written->path; written++) {
        const char *text = ks_setting_expand(settings, written->path, written->text, NULL);
        struct ks_value value = {.p = (const ks_u8 *)text, .size = strlen(text)};
        check_files(settings, written);
        if (settings->status == KS_OK && !ks_utf8_valid(value.p, value.size))
            settings->status =
                ks_fail(settings->error, KS_FAULT,
                        "%s: %s is not UTF-8 text; give bytes in base64, through from_base64()",
                        written->path, written->text);
        ks_push(settings->arena, &variables, {written->text, value});
    }
    ks_push(settings->arena, &variables, {0});
    return variables.items;
}

int ks_read_variable(struct ks_record *rec, struct ks_value *out, const struct ks_value *written)
{
    for (const struct ks_variable *each = rec->variables; each && each->written; each++) {
        if (strcmp(each->written, (const char *)written->p) == 0) {
            *out = each->value;
            return 1;
        }
    }
    return ks_refuse_variable(rec, "a variable was not resolved at the start");
}

int ks_refuse_variable(struct ks_record *rec, const char *why)
{
    ks_refuse(rec, "%s", why);
    return ks_blame(rec, KS_STAGE_VARIABLE, "");
}
