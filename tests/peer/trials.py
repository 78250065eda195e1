"""One run of one contender. The rules of timing are here, and know nothing of who is timed."""

import collections
import statistics
import time

from tests.peer.rig import TABLE
from tests.support import transactions
from tests.support.process import PATIENCE

RECORDS_A_SECOND = 5000
LOOK_SECONDS = 0.002
SETTLE_SECONDS = 0.2  # For a consumer that has its partitions to find its offsets.


def _wait_idle(rig, sink):
    sink.wait_until(lambda: rig.has_settled(sink.group, sink.consumers), "the group", pause=0.05)
    rig.checkpoint()
    time.sleep(SETTLE_SECONDS)


def drain(rig, contender, workload, messages):
    """Shows an idle sink a whole backlog at once. The clock stops at its last commit.

    Returns the figures, and the table's digest.
    """
    counts = collections.Counter(partition for partition, _, _ in messages)
    with rig.stage(workload) as topic, contender.running(workload, topic) as sink:

        def finished():
            offsets = rig.kafka.committed(sink.group)  # Offset 0 is what held the backlog back.
            return all(offsets.get((topic, each), 0) > count for each, count in counts.items())

        release = rig.hold_back(topic)
        rig.fill(topic, messages)
        _wait_idle(rig, sink)
        cpu, started = sink.cpu_seconds(), time.time()
        release()
        sink.wait_until(finished, "the end of the backlog")
        cpu = sink.cpu_seconds() - cpu
        figures = {
            "rate": len(messages) / (rig.last_commit() - started),
            "cpu": cpu / len(messages) * 1e6,
            "memory": sink.peak_megabytes(),
        }
        return figures, rig.digest(topic)


def start(rig, contender, workload, messages):
    """From launching the program, with records waiting, until a query sees a row."""
    with rig.stage(workload) as topic:
        rig.fill(topic, messages)
        started = time.perf_counter()
        with contender.launched(workload, topic) as sink:
            any_row = f"SELECT EXISTS (TABLE {TABLE})"
            while not rig.db.value(any_row):
                sink.check()
                waited = time.perf_counter() - started
                assert waited < 3 * PATIENCE, "no row has come"
                time.sleep(max(LOOK_SECONDS, waited / 100))
            return {"start": (time.perf_counter() - started) * 1000}, None


def latency(rig, contender, workload, messages):
    """Produces at a steady rate, and times each record until a query sees its row.

    The first second's records are not counted.
    """
    with rig.stage(workload) as topic, contender.running(workload, topic) as sink:
        producer = rig.producer({"linger.ms": 5, "socket.nagle.disable": True})
        producer.list_topics(topic, PATIENCE)
        _wait_idle(rig, sink)
        with rig.db.connect(autocommit=True) as observer:
            delays = _watch(producer, observer, topic, messages)
        steady = [delays[number] * 1000 for number in range(RECORDS_A_SECOND, len(messages))]
        percentiles = statistics.quantiles(steady, n=100)
        return {"p50": percentiles[49], "p99": percentiles[98]}, rig.digest(topic)


def _watch(producer, observer, topic, messages):
    """Returns the seconds that each message took, by its number."""
    times = [value["TXN_TS"] for value in transactions.sample(len(messages))]
    numbers = {moment: number for number, moment in enumerate(times)}
    newer = f"SELECT txn_ts FROM {TABLE} WHERE txn_ts BETWEEN %s AND %s"
    observer.execute("SET enable_seqscan = off")
    sent, delays, unseen = [], {}, 0
    started = time.perf_counter()
    while unseen < len(messages):
        elapsed = time.perf_counter() - started
        assert elapsed < len(messages) / RECORDS_A_SECOND + PATIENCE, "rows are missing"
        for partition, _, value in messages[len(sent) : int(elapsed * RECORDS_A_SECOND)]:
            sent.append(time.perf_counter())
            producer.produce(topic, value, partition=partition)
        producer.poll(0)
        rows = observer.execute(newer, [times[unseen], times[-1]]).fetchall()
        now = time.perf_counter()
        for (moment,) in rows:
            delays.setdefault(numbers[moment], now - sent[numbers[moment]])
        while unseen in delays:
            unseen += 1
        time.sleep(LOOK_SECONDS)
    return delays
