/* A node as JSON text. It checks nothing against the type: that is the decoder's job, and a test
 * may want to see it done. */

#include <string.h>
#include <strings.h>

#include "compiler/formats/sample.h"
#include "runtime/base/buffer.h"
#include "runtime/codecs/json_scan.h"
#include "runtime/codecs/quote.h"

static bool is_number(const struct node *scalar)
{
    struct ks_json_fault fault;
    const ks_u8 *text = (const ks_u8 *)scalar->text;
    return ks_json_validate(text, scalar->size, &fault) && ks_json_kind_of(*text) == KS_JSON_NUMBER;
}

/* In YAML a string needs no quotes, and a boolean may have capitals. */
static void put_scalar(struct ks_buffer *out, const struct node *scalar)
{
    if (!scalar->quoted && strcasecmp(scalar->text, "true") == 0)
        ks_puts(out, "true");
    else if (!scalar->quoted && strcasecmp(scalar->text, "false") == 0)
        ks_puts(out, "false");
    else if (!scalar->quoted && is_number(scalar))
        ks_put(out, scalar->text, scalar->size);
    else
        ks_json_quote(out, scalar->text, scalar->size);
}

static const struct type *type_within(const struct type *type, const struct node *key)
{
    if (!type || type->kind != TYPE_STRUCT)
        return type ? type->item : NULL;
    int index = key->text ? type_member_index(type, key->text) : -1;
    return index < 0 ? NULL : type->members->items[index].type;
}

void sample_put_json(struct compilation *c, struct ks_buffer *out, const struct type *type,
                     const struct node *value)
{
    if (type && type->stored) {
        value = sample_stored(c, type, value);
        type = type->stored;
    }
    switch (value->kind) {
    case NODE_NULL:
        ks_puts(out, "null");
        break;
    case NODE_SCALAR:
        put_scalar(out, value);
        break;
    case NODE_LIST:
        ks_putc(out, '[');
        ks_each(item, &value->items) {
            ks_puts(out, item == value->items.items ? "" : ",");
            sample_put_json(c, out, type ? type->item : NULL, *item);
        }
        ks_putc(out, ']');
        break;
    case NODE_MAP:
        ks_putc(out, '{');
        ks_each(pair, &value->pairs) {
            ks_puts(out, pair == value->pairs.items ? "" : ",");
            ks_json_quote(out, pair->key->text, pair->key->size);
            ks_putc(out, ':');
            sample_put_json(c, out, type_within(type, pair->key), pair->value);
        }
        ks_putc(out, '}');
        break;
    }
}
