/* Times three ways from a Protobuf transaction to a binary COPY row: the generated code under cc
 * and under libtcc, and protobuf-c. See unpack.py.
 *
 * Usage: unpack CODE RECORDS ROWS ROUNDS */
#include "build/generated/transaction.pb-c.h"
#include "runtime/codecs/utf8.h"
#include "tests/bench/contest.h"

#define COLUMNS 9
#define MILLIS_FROM_1970_TO_2000 946684800000L

static void put_word(struct ks_buffer *out, bool is_there, const void *word)
{
    uint64_t bits;
    memcpy(&bits, word, sizeof bits);
    bits = htobe64(bits);
    put_cell(out, &bits, is_there ? (int32_t)sizeof bits : -1);
}

/* With kspec's own UTF-8 check. */
static bool put_text(struct ks_buffer *out, const char *text)
{
    size_t size = text ? strlen(text) : 0;
    put_cell(out, text ? text : "", text ? (int32_t)size : -1);
    return !text || ks_utf8_valid(text, size);
}

static bool put_row(struct ks_buffer *out, const Transaction *row)
{
    const Location *place = row->location;
    uint16_t columns = htobe16(COLUMNS);
    memcpy(ks_buffer_room(out, sizeof columns), &columns, sizeof columns);
    out->at += sizeof columns;

    put_word(out, row->has_txn_ts, &(int64_t){(row->txn_ts - MILLIS_FROM_1970_TO_2000) * 1000});
    if (!put_text(out, row->item))
        return false;
    put_word(out, row->has_cost, &row->cost);
    return put_text(out, row->card_type) && put_text(out, row->cust_id) &&
           put_text(out, row->name) && put_text(out, row->email) &&
           put_text(out, place ? place->city : NULL) && put_text(out, place ? place->planet : NULL);
}

static int run_protobuf_c(struct ks_record *rec)
{
    Transaction *row = transaction__unpack(NULL, rec->value.size, rec->value.p);
    bool good = row && put_row(&rec->out, row);
    transaction__free_unpacked(row, NULL);
    return good;
}

int main(int argc, char **argv)
{
    if (argc != 5)
        errx(2, "usage: unpack CODE RECORDS ROWS ROUNDS");
    const struct contender contenders[] = {
        {"protobuf-c", run_protobuf_c},
        generated("cc", backend_native, argv[1]),
        generated("tcc", backend_jit, argv[1]),
    };
    hold_contest(contenders, KS_COUNT(contenders), argv + 2);
    return 0;
}
