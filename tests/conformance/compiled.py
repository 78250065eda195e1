"""kspec's side. A step keeps its options as Connect spells them; only its name is translated."""

import json
import re
from dataclasses import asdict
from decimal import Decimal

from tests.conformance.model import DROPPED, FAILS, TOMBSTONE, Written

HEADERS = ["first", "second", "trace"]  # All that the records and chains use.
LOOK_ASIDE = "SELECT $key AS record_key" + "".join(f", $headers.{h} AS {h}" for h in HEADERS)
COLUMN = re.compile(r'^    "(.*)" (.*?)( NOT NULL)?,?$', re.MULTILINE)


def _condition(when):
    match when.type:
        case "TopicNameMatches":
            text = f"matches($topic, '^(?:{when.config['pattern']})$')"
        case "HasHeaderKey":
            text = f"has($headers.{when.config['name']})"
        case "RecordIsTombstone":
            text = "$value IS NULL"
    return f"NOT ({text})" if when.negate else text


def _transform(step):
    kind, _, part = step.type.partition("$")
    if kind == "Filter":
        return {"drop_if": _condition(step.when)}
    options = step.config["spec"] if kind == "Cast" else step.config
    transform = {re.sub(r"(?<=.)([A-Z])", r"_\1", kind).lower(): options}
    if part:
        transform["part"] = part.lower()
    if step.when:
        transform["when"] = _condition(step.when)
    return transform


class Compiled:
    """One chain and one record. With `topic_is_variable`, nothing about the topic is folded."""

    def __init__(self, kspec, chain, record, topic_is_variable=False):
        self.kspec, self.record = kspec, record
        self.transforms = [_transform(step) for step in chain]
        # Beside a variable, a router or a predicate that misses the first topic is no error.
        topic = f"${{UNSET:-{record.topic}}}" if topic_is_variable else record.topic
        self.topics = [topic, "${UNSET:-another}"]

    def _part(self, name):
        envelope = getattr(self.record, name)
        if envelope is None:
            return "connect_json"
        self.kspec.write(f"{name}.json", json.dumps(json.loads(envelope)["schema"]))
        return {"format": "connect_json", "schema": f"{name}.json"}

    def _spec(self, *more):
        source = {"brokers": "${KAFKA_BROKERS}", "topics": self.topics}
        source["value"] = self._part("value")
        if self.record.key is not None:
            source["key"] = self._part("key")
        sink = {"dialect": "postgres", "url": "${DATABASE_URL}", "create": True}
        sink["tombstones"] = "error"
        spec = {"source": source, "transforms": [*self.transforms, *more], "sink": sink}
        return self.kspec.spec(spec)

    def _write(self, *more):
        line = asdict(self.record)
        for part in ("key", "value"):
            if line[part] is not None:
                line[f"{part}_hex"] = line.pop(part).encode().hex()
        flags = ["--input", "-", "--dry-run"]
        process = self.kspec("run", self._spec(*more), *flags, stdin=json.dumps(line), expect=None)
        print(process)
        if process.returncode:
            assert process.returncode == 1
            assert re.search(r"error\[K|bad record", process.stderr), (
                "the example itself is at fault"
            )
            return TOMBSTONE if "it is a tombstone" in process.stderr else FAILS
        return json.loads(process.stdout, parse_float=Decimal) if process.stdout else DROPPED

    def outcome(self):
        write = self._write()
        if isinstance(write, str):
            return write
        aside = self._write({"sql": f"{LOOK_ASIDE} FROM records"})["row"]
        headers = {name: aside[name] for name in HEADERS if aside[name] is not None}
        return Written(write["row"], write["table"], aside["record_key"], headers)

    def columns(self):
        ddl = self.kspec("plan", "--sql", self._spec()).stdout.partition(";")[0]
        return [(name, kind, bool(required)) for name, kind, required in COLUMN.findall(ddl)]
