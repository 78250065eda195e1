"""The pipelines in specs/, and their schemas: <subject>.avsc, or <subject>.v<N>.avsc."""

import re
from pathlib import Path

SPECS = Path(__file__).parents[2] / "specs"
SCHEMA_FILE = re.compile(r"(?P<subject>.+?)(\.v\d+)?\.(?P<kind>avsc|proto)")
KINDS = {"avsc": "AVRO", "proto": "PROTOBUF"}


def names():
    return sorted(spec.parent.name for spec in SPECS.glob("*/spec.yaml"))


def spec(name):
    return SPECS / name / "spec.yaml"


def schema(name, file):
    return (SPECS / name / file).read_text()


def register(registry, name):
    for path in sorted((SPECS / name).iterdir()):
        if found := SCHEMA_FILE.fullmatch(path.name):
            registry.register(found["subject"], path.read_text(), KINDS[found["kind"]])


def on_topic(name, written, topic):
    """The spec's text, reading `topic` in place of the one that it names."""
    return spec(name).read_text().replace(f"[{written}]", f"[{topic}]")
