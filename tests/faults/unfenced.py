"""A kspec without its fencing, from a patched copy of the source: the harness has to catch it."""

import shutil

from tests.support.process import BUILD, ROOT, run_tool

FOLDER = BUILD / "unfenced"
SOURCES = [".ci", "compiler", "mk", "runtime", "templates", "tools"]
# With their dates, so that make compiles only what is patched.
BUILT = ["build/generated", "build/lib", "build/obj"]
FILES = ["Makefile", "build/settings", "build/sources"]

# A file, a text that it has once, and what takes the place of that.
PATCHES = [
    # The offsets move whoever owns them, and wherever they stand.
    (
        "runtime/targets/postgres/offsets.c",
        "a.partition, a.owner, a.last)",
        "a.partition, o.owner_epoch, o.next_offset)",
    ),
    (
        "runtime/sql/standard_offsets.c",
        "if (!found_row(sink, a->topic, a->partition))",
        "if (sink->status)",
    ),
    # A transaction does not say which member of the group made it,
    (
        "runtime/targets/kafka/kafka.c",
        "sink->member = member;",
        "rd_kafka_consumer_group_metadata_destroy(member);"
        " sink->member = rd_kafka_consumer_group_metadata_new(sink->group);",
    ),
    # and a partition's next owner does not take its transactional id over.
    (
        "runtime/targets/kafka/kafka.c",
        '"%s:%s:%d", sink->group,',
        '"%s:%s:%d", getenv("COPY"),',
    ),
]

# The faults that wake a copy which has lost its partitions, with a batch in its hands.
ZOMBIES = {
    "insert": ["sigstop-before-write"] * 2,
    "upsert": ["sigstop-before-write"] * 3,
    "kafka": ["sigstop"] * 6,
    "mariadb": ["sigstop-before-write"] * 2,
}


def patched():
    """The new text of each file."""
    texts = {}
    for name, old, new in PATCHES:
        text = texts.get(name) or (ROOT / name).read_text()
        assert text.count(old) == 1, f"{name} has changed: mend its patch in {__file__}"
        texts[name] = text.replace(old, new)
    return texts


def build():
    shutil.rmtree(FOLDER, ignore_errors=True)
    for name in SOURCES + BUILT:
        shutil.copytree(ROOT / name, FOLDER / name)
    for name in FILES:
        shutil.copy2(ROOT / name, FOLDER / name)
    for name, text in patched().items():
        (FOLDER / name).write_text(text)
    run_tool(["make", "-C", FOLDER, "build/kspec"])
    return FOLDER / "build" / "kspec"
