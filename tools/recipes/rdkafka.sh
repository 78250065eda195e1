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

build() {
    mend_metadata_cache src/rdkafka_metadata_cache.c
    mend_batch_position src/rdkafka_queue.c
    ./configure --no-download --enable-ssl --enable-zlib --enable-zstd \
        --disable-gssapi --disable-curl --disable-lz4-ext --disable-debug-symbols
    make -C src librdkafka.a
    mkdir "$1/include/librdkafka"
    cp src/rdkafka.h src/rdkafka_mock.h "$1/include/librdkafka"
    cp src/librdkafka.a "$1/lib"
}
