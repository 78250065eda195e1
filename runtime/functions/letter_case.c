/* Upper and lower case. Beyond ASCII, PCRE2 has Unicode's tables; libc's would need a locale. */
#include "runtime/abi/sql.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <pthread.h>
#include <stdlib.h>

#include "runtime/codecs/utf8.h"
#include "runtime/functions/result.h"

static pcre2_code *any_text;

/* A sharp s has no capital in ordinary use, so it stays. */
static void compile_any_text(void)
{
    int error;
    PCRE2_SIZE offset;

    any_text = pcre2_compile((PCRE2_SPTR) "[^\\x{df}]+", PCRE2_ZERO_TERMINATED, PCRE2_UTF, &error,
                             &offset, NULL);
    if (!any_text)
        abort();
}

static int change_unicode(KS_UNARY, const char *replacement)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    PCRE2_SIZE size = 2 * a->size + 1; /* a character grows by one byte at most */
    ks_u8 *text = ks_scratch(rec, size);

    pthread_once(&once, compile_any_text);
    int result =
        pcre2_substitute(any_text, a->p, a->size, 0,
                         PCRE2_SUBSTITUTE_GLOBAL | PCRE2_SUBSTITUTE_EXTENDED | PCRE2_NO_UTF_CHECK,
                         NULL, NULL, (PCRE2_SPTR)replacement, PCRE2_ZERO_TERMINATED, text, &size);
    return result < 0 ? ks_refuse(rec, "PCRE2 cannot change the text's case: error %d", result)
                      : ks_give_span(out, text, size);
}

static int change_case(KS_UNARY, int first, const char *replacement)
{
    ks_u8 *text = ks_scratch(rec, a->size + 1), all = 0;

    for (size_t i = 0; i < a->size; i++) {
        text[i] = a->p[i] ^ (a->p[i] >= first && a->p[i] < first + 26 ? 0x20 : 0);
        all |= a->p[i];
    }
    if (all < 0x80)
        return ks_give_span(out, text, a->size);
    return ks_utf8_check(rec, a) && change_unicode(rec, out, a, replacement);
}

int ks_text_lower(KS_UNARY)
{
    return change_case(rec, out, a, 'A', "\\L$0");
}

int ks_text_upper(KS_UNARY)
{
    return change_case(rec, out, a, 'a', "\\U$0");
}
