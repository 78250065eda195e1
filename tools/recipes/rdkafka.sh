# shellcheck shell=sh disable=SC2034
# librdkafka with TLS, PLAIN, SCRAM, OAUTHBEARER, every codec and the mock cluster.
# Kerberos has no static library.
package=librdkafka
suite=trixie

# When a topic is deleted and created again, 2.8 frees its cached metadata but leaves that in the
# index by topic id, and later corrupts the heap. 2.10 has a fix.
mend_metadata_cache() {
    sed -i 's/} else if (old && \(!RD_KAFKA_UUID_IS_ZERO(\)$/} if (old \&\& old != old_by_id \&\& \1/' "$1"
    grep -q 'old != old_by_id' "$1"
}

# Reading in batches, it takes an end-of-partition event for a record, so a paused partition stands
# one past its end. A new leader epoch then looks like a truncated log.
mend_batch_position() {
    sed -i 's/if (unlikely(rktp && (rktp->rktp_app_pos/if (unlikely(rktp \&\& !rkmessages[i]->err \&\& (rktp->rktp_app_pos/' "$1"
    grep -q '!rkmessages\[i\]->err && (rktp' "$1"
}

# If a connection breaks just as its login is due for renewal, it starts the renewal with no socket,
# and that broker stays out of reach until a request times out.
mend_reauthentication() {
    sed -i 's/"Received REAUTH op");$/& if (!rd_kafka_broker_state_is_up(rkb->rkb_state)) break;/' "$1"
    grep -q 'REAUTH op"); if' "$1"
}

# It allocates, queues and frees each record by itself, which costs more than decoding one does.
# With kspec.whole.batches, a batch that is wanted from its start comes as one message instead: its
# records are the payload, and the number of offsets that it spans is the length of a NULL key.
# runtime/source/inbox.c takes both kinds.
add_whole_batches() {
    sed -i 's/int check_crcs;/& int whole_batches;/' "$1/rdkafka_conf.h"
    sed -i '/"check.crcs", _RK_C_BOOL/i {_RK_GLOBAL | _RK_CONSUMER, "kspec.whole.batches", _RK_C_BOOL, _RK(whole_batches), "", 0, 1, 0},' "$1/rdkafka_conf.c"
    sed -i -e 's/err = rd_kafka_msgset_reader_msg_v2(msetr);/err = read_batch_or_record(msetr);/' \
        -e '/^\/\* Forward declarations/a static rd_kafka_resp_err_t read_batch_or_record(rd_kafka_msgset_reader_t *);' \
        "$1/rdkafka_msgset_reader.c"
    grep -q '= read_batch_or_record' "$1/rdkafka_msgset_reader.c"
    grep -q whole_batches "$1/rdkafka_conf.c"
    cat >>"$1/rdkafka_msgset_reader.c" <<'END'
static rd_kafka_resp_err_t read_batch_or_record(rd_kafka_msgset_reader_t *reader)
{
    const struct msgset_v2_hdr *batch = reader->msetr_v2_hdr;
    rd_slice_t *rest = &reader->msetr_rkbuf->rkbuf_reader;
    size_t size = rd_slice_remains(rest);
    int whole = reader->msetr_rkb->rkb_rk->rk_conf.whole_batches && batch->LastOffsetDelta > 0 &&
                !(batch->Attributes & RD_KAFKA_MSGSET_V2_ATTR_CONTROL) &&
                batch->BaseOffset >= reader->msetr_rktp->rktp_offsets.fetch_pos.offset;
    const void *records = whole ? rd_slice_ensure_contig(rest, size) : NULL;
    if (!records)
        return rd_kafka_msgset_reader_msg_v2(reader);

    rd_kafka_msg_t *message;
    rd_kafka_op_t *op = rd_kafka_op_new_fetch_msg(
        &message, reader->msetr_rktp, reader->msetr_tver->version, reader->msetr_rkbuf,
        RD_KAFKA_FETCH_POS(batch->BaseOffset + batch->LastOffsetDelta, reader->msetr_leader_epoch),
        (size_t)batch->LastOffsetDelta + 1, NULL, size, records);
    int by_broker = batch->Attributes & RD_KAFKA_MSG_ATTR_LOG_APPEND_TIME;
    message->rkm_broker_id = reader->msetr_broker_id;
    message->rkm_timestamp = by_broker ? batch->MaxTimestamp : batch->BaseTimestamp;
    message->rkm_tstype =
        by_broker ? RD_KAFKA_TIMESTAMP_LOG_APPEND_TIME : RD_KAFKA_TIMESTAMP_CREATE_TIME;
    rd_kafka_q_enq(&reader->msetr_rkq, op);
    reader->msetr_msgcnt++;
    reader->msetr_msg_bytes += size;
    return RD_KAFKA_RESP_ERR_NO_ERROR;
}
END
}

# An offset after a transaction's marker is known only from an end-of-partition event, which has no
# leader epoch to check it by. So the event's unused key length becomes that epoch, plus one.
add_epoch_at_end() {
    sed -i 's/rko->rko_u.err.offset *= offset;/& if (err == RD_KAFKA_RESP_ERR__PARTITION_EOF) rko->rko_u.err.rkm.rkm_key_len = rktp->rktp_offsets.fetch_pos.leader_epoch + 1;/' "$1"
    grep -q 'fetch_pos.leader_epoch + 1' "$1"
}

build() {
    mend_metadata_cache src/rdkafka_metadata_cache.c
    mend_batch_position src/rdkafka_queue.c
    mend_reauthentication src/rdkafka_broker.c
    add_whole_batches src
    add_epoch_at_end src/rdkafka_op.c
    ./configure --no-download --enable-ssl --enable-zlib --enable-zstd \
        --disable-gssapi --disable-curl --disable-lz4-ext --disable-debug-symbols
    make -C src librdkafka.a
    mkdir "$1/include/librdkafka"
    cp src/rdkafka.h src/rdkafka_mock.h "$1/include/librdkafka"
    cp src/librdkafka.a "$1/lib"
}
