/* The text of an hstore: a=>1, "b c"=>NULL. Of two equal keys, the server would keep either. */
#include "runtime/targets/postgres/abi.h"

#include <ctype.h>

#include "runtime/base/map.h"
#include "runtime/functions/result.h"

static void skip_space(struct ks_cursor *in)
{
    while (in->at < in->end && isspace(*in->at))
        in->at++;
}

/* Takes a key or a value, and the spaces around it. Without quotes it ends at a space, or at `stop`
 * after its first character. Returns its size; `out` has room for all that is left. */
static size_t take_word(struct ks_cursor *in, ks_u8 stop, ks_u8 *out)
{
    size_t size = 0;
    skip_space(in);
    bool quoted = in->at < in->end && *in->at == '"';
    for (in->at += quoted; in->at < in->end; in->at++) {
        if (quoted ? *in->at == '"' : isspace(*in->at) || (size && *in->at == stop))
            break;
        in->at += *in->at == '\\' && in->at + 1 < in->end;
        out[size++] = *in->at;
    }
    in->at += quoted && in->at < in->end;
    skip_space(in);
    return size;
}

static bool take(struct ks_cursor *in, ks_u8 wanted)
{
    return in->at < in->end && *in->at++ == wanted;
}

/* What is not well-formed is left for the server to refuse. */
int ks_pg_distinct_keys(KS_PG_TEXT_OF)
{
    struct ks_cursor rest = {in->p, in->p + in->size};
    struct ks_map seen = {0};
    ks_u8 *word = ks_scratch(rec, in->size + 1);
    do {
        size_t size = take_word(&rest, '=', word);
        if (!take(&rest, '=') || !take(&rest, '>'))
            break;
        if (ks_map_get(&seen, word, size))
            return ks_refuse_text(rec, word, size, "is the key of two entries");
        ks_map_put(&seen, rec->scratch, word, size, word);
        take_word(&rest, ',', word);
    } while (take(&rest, ','));
    return ks_give_span(out, in->p, in->size);
}
