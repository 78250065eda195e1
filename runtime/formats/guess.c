/* Guesses a format from a key's or value's bytes. The guess is only ever advice. */
#include "runtime/formats/guess.h"

#include <ctype.h>
#include <string.h>

#include "runtime/base/arena.h"
#include "runtime/base/bom.h"
#include "runtime/codecs/utf8.h"
#include "runtime/formats/window.h"

bool ks_looks_framed(const struct ks_value *bytes)
{
    return (bytes->size >= 5 && bytes->p[0] == 0) || (bytes->size >= 17 && bytes->p[0] == 1);
}

/* Glue's UUIDs are random ones, which shows in six of their bits. */
bool ks_looks_like_glue(const struct ks_value *bytes)
{
    const ks_u8 *p = bytes->p;
    return bytes->size >= 18 && p[0] == 3 && (p[1] == 0 || p[1] == 5) && p[8] >> 4 == 4 &&
           p[10] >> 6 == 2;
}

/* Ids count from 1, and few get to 2^24. */
bool ks_looks_like_apicurio(const struct ks_value *bytes)
{
    static const ks_u8 zeros[9];
    return bytes->size >= 9 && memcmp(bytes->p, zeros, 6) == 0 && memcmp(bytes->p, zeros, 9) != 0;
}

bool ks_looks_like_text(const struct ks_value *bytes)
{
    for (size_t i = 0; i < bytes->size; i++)
        if (bytes->p[i] < ' ' && !isspace(bytes->p[i]))
            return false;
    return bytes->size > 0 && ks_utf8_valid(bytes->p, bytes->size);
}

static bool is_json(const struct ks_value *bytes)
{
    size_t i = ks_bom_size(bytes->p, bytes->size);
    while (i < bytes->size && isspace(bytes->p[i]))
        i++;
    return i < bytes->size && (bytes->p[i] == '{' || bytes->p[i] == '[') &&
           ks_looks_like_text(bytes);
}

static bool holds(const struct ks_value *bytes, const char *text)
{
    return memmem(bytes->p, bytes->size, text, strlen(text));
}

static bool is_envelope(const struct ks_value *bytes)
{
    return is_json(bytes) && holds(bytes, "\"schema\"") && holds(bytes, "\"payload\"");
}

static bool is_container(const struct ks_value *bytes)
{
    return bytes->size >= 4 && memcmp(bytes->p, "Obj\1", 4) == 0;
}

static bool is_json_after(const struct ks_value *bytes, size_t prefix)
{
    return bytes->size > prefix &&
           is_json(&(struct ks_value){.p = bytes->p + prefix, .size = bytes->size - prefix});
}

static bool is_framed_json(const struct ks_value *bytes)
{
    return is_json_after(bytes, 5) && bytes->p[0] == 0;
}

static bool is_glue_json(const struct ks_value *bytes)
{
    return ks_looks_like_glue(bytes) && is_json_after(bytes, 18);
}

static bool is_apicurio_json(const struct ks_value *bytes)
{
    return ks_looks_like_apicurio(bytes) && is_json_after(bytes, 9);
}

static bool is_32_bits(const struct ks_value *bytes)
{
    return bytes->size == 4;
}

/* A small number starts as a schema id does, but no registry gives out id 0. */
static bool is_64_bits(const struct ks_value *bytes)
{
    return bytes->size == 8 && (bytes->p[0] != 0 || memcmp(bytes->p, "\0\0\0\0", 5) == 0);
}

#define ADVICE(what, format)                                            \
    {                                                                   \
        "; the bytes look like " what ": set source.value to " format,  \
            "; the bytes look like " what ": set source.key to " format \
    }
#define UNREADABLE "; the bytes look like an Avro container file, which only --input reads"

static const struct guess {
    bool (*fits)(const struct ks_value *bytes);
    const char *advice[2]; /* for a value, and for a key */
} guesses[] = {
    {is_envelope, ADVICE("JSON with a schema and a payload", "connect_json")},
    {is_json, ADVICE("JSON", "json")},
    {ks_looks_like_text, ADVICE("text", "string")},
    {is_container, {UNREADABLE, UNREADABLE}},
    {is_32_bits, ADVICE("a 32-bit number", "int32 or float32")},
    {is_64_bits, ADVICE("a 64-bit number", "int64 or float64")},
    {is_glue_json, ADVICE("JSON after Glue's id", "{format: json_schema, framing: glue}")},
    {ks_looks_like_glue,
     ADVICE("a record of Glue's", "avro, protobuf or json_schema, with `framing: glue`")},
    {is_apicurio_json,
     ADVICE("JSON after Apicurio's id", "{format: json_schema, framing: apicurio}")},
    {ks_looks_like_apicurio,
     ADVICE("Avro or Protobuf after Apicurio's id", "avro or protobuf, with `framing: apicurio`")},
    {is_framed_json, ADVICE("JSON after a schema id", "json_schema")},
    {ks_looks_framed, ADVICE("Avro or Protobuf after a schema id", "avro or protobuf")},
};

const char *ks_guess_window(const struct ks_value *key)
{
    static const char *const advice[] = {
        [KS_WINDOW_NONE] = "",
        [KS_WINDOW_TIME] = "; the bytes end like a time window: set `window: time` in source.key",
        [KS_WINDOW_SESSION] = "; the bytes end like a session: set `window: session` in source.key",
    };
    return advice[ks_window_guess(key)];
}

const char *ks_guess_format(const struct ks_value *bytes, bool is_key)
{
    if (is_key && ks_window_guess(bytes))
        return ""; /* the decoder adds that advice, whatever the format is */
    for (size_t i = 0; i < KS_COUNT(guesses); i++)
        if (guesses[i].fits(bytes))
            return guesses[i].advice[is_key];
    return "";
}
