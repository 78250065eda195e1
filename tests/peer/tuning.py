"""Kafka Connect's settings: as it comes, at its best, and the changes that `--search` tries."""

from dataclasses import dataclass, replace

# What connect-standalone.sh passes.
STOCK_JVM = (
    "-Xms256M",
    "-Xmx2G",
    "-XX:+UseG1GC",
    "-XX:MaxGCPauseMillis=20",
    "-XX:InitiatingHeapOccupancyPercent=35",
    "-XX:+ExplicitGCInvokesConcurrent",
    "-XX:MaxInlineLevel=15",
)

# A large batch dies young only in a large nursery.
HEAP = ("-Xms2G", "-Xmx2G", "-Xmn1500M", "-XX:+UseTransparentHugePages")
PARALLEL_JVM = (*HEAP, "-XX:+UseParallelGC")
SERIAL_JVM = (*HEAP, "-XX:+UseSerialGC")


@dataclass(frozen=True)
class Settings:
    jvm: tuple = STOCK_JVM
    tasks: int = 1
    batch: int | None = None
    unnest: bool = False
    rewrite: bool = False
    reduce: bool = False

    @property
    def worker(self):
        return {} if self.jvm == STOCK_JVM else {"plugin.discovery": "service_load"}

    @property
    def driver(self):
        return "&reWriteBatchedInserts=true" if self.rewrite else ""

    @property
    def connector(self):
        settings = {
            "tasks.max": self.tasks,
            "dialect.postgres.unnest.insert.enabled": self.unnest,
            "use.reduction.buffer": self.reduce,
        }
        if self.tasks > 1:  # So that the tasks share the partitions out without delay.
            settings["consumer.override.heartbeat.interval.ms"] = 500
        if self.batch:
            settings["batch.size"] = settings["consumer.override.max.poll.records"] = self.batch
            settings["consumer.override.max.partition.fetch.bytes"] = 8 << 20
        return settings


INSERTS = Settings(PARALLEL_JVM, tasks=2, batch=2000, rewrite=True)
UPSERTS = Settings(PARALLEL_JVM, tasks=2, batch=20_000, unnest=True, reduce=True)
EXCEPTIONS = {
    "mariadb-upserts": replace(UPSERTS, unnest=False, rewrite=True),
    "events": replace(UPSERTS, tasks=4, batch=2000),
    "families": Settings(PARALLEL_JVM, tasks=4),
}


def default(_workload):
    return Settings()


def tuned(workload):
    return EXCEPTIONS.get(workload.name, UPSERTS if workload.keyed else INSERTS)


VARIATIONS = {
    "1 task": {"tasks": 1},
    "2 tasks": {"tasks": 2},
    "4 tasks": {"tasks": 4},
    "batch 500": {"batch": 500},
    "batch 2,000": {"batch": 2000},
    "batch 10,000": {"batch": 10_000},
    "batch 40,000": {"batch": 40_000},
    "UNNEST": {"unnest": True, "rewrite": False},
    "rewritten": {"unnest": False, "rewrite": True},
    "plain JDBC": {"unnest": False, "rewrite": False},
    "no reduction": {"reduce": False, "unnest": False, "rewrite": False},
    "G1": {"jvm": STOCK_JVM},
    "serial GC": {"jvm": SERIAL_JVM},
}


def variations(workload):
    """Settings by name, each one step away from the tuned ones."""
    best = tuned(workload)
    changed = {replace(best, **change): name for name, change in reversed(VARIATIONS.items())}
    return {name: settings for settings, name in reversed(changed.items()) if settings != best}
