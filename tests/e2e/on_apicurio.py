"""`make test-registry`: tests of the other files again, and a few more, on a real registry."""

import json
from urllib.parse import quote

import pytest

from tests.e2e import test_changes, test_json, test_kafka_sink, test_lock, test_protobuf
from tests.e2e.test_kafka_sink import ID, decoded, record
from tests.support.apicurio import Apicurio

copier, output, spec = test_kafka_sink.copier, test_kafka_sink.output, test_lock.spec

test_avro = test_changes.test_a_new_version_is_compiled_on_sight_and_evolves_the_table
test_avro_incompatible = test_changes.test_an_incompatible_version_stops_it_as_check_would
test_json_schema = test_json.test_json_schema_with_a_reference_and_a_later_version
test_protobuf_with_references = test_protobuf.test_the_subject_selects_the_message
test_stale_lock = test_lock.test_check_finds_a_stale_lock
test_derived_schemas_are_valid = test_kafka_sink.test_any_avro_reads_back_the_same


@pytest.fixture(scope="session")
def apicurio():
    with Apicurio() as server:
        yield server


@pytest.fixture
def registry(apicurio):
    for subject in apicurio.request("GET", "/subjects"):
        apicurio.request("DELETE", f"/subjects/{quote(subject, '')}")
    return apicurio


def test_a_lock_holds_the_references(kspec, spec):
    kspec("lock", spec)
    online = kspec("build", spec, "--emit", "c", "-o", "-").stdout
    offline = kspec("build", "--offline", spec, "--emit", "c", "-o", "-", env=test_lock.NO_SERVICES)
    assert offline.stdout == online


def test_an_unknown_id_is_a_bad_record(numbered, producer):
    producer.produce(numbered.topic, [b"\0\0\1\0\0\2\0"])
    numbered.send(2)
    log = numbered.program(errors={"action": "skip"}).run("--until-end").stderr
    assert "65536" in log
    assert numbered.stored() == numbered.ids


def test_the_kafka_sink_registers_only_what_the_subject_takes(
    kspec, copier, kafka, registry, producer, topic, output
):
    subject = f"{output}-value"
    source = {"group": topic}
    producer.produce(topic, [{"id": 1}], producer.avro(record(ID)))
    spec, unregistering = copier(source), copier(source, {"register": False})
    kspec("check", spec)
    assert "sink.register is false" in kspec("check", unregistering, expect=1).stderr
    kspec("run", spec, "--until-end")
    kspec("check", unregistering)

    registry.request("PUT", f"/config/{subject}", {"compatibility": "BACKWARD"})
    size = {"name": "size", "type": "int", "default": 5}
    producer.produce(topic, [{"id": 2, "size": 9}], producer.avro(record(ID, size)))
    kspec("check", spec)
    kspec("run", spec, "--until-end")

    text = {"name": "id", "type": "string"}
    producer.produce(topic, [{"id": "three"}], producer.avro(record(text)))
    assert "error[K0462]" in kspec("check", spec, expect=1).stderr
    assert "incompatible" in kspec("run", spec, "--until-end", expect=1).stderr

    assert decoded(registry, kafka.consume_settled(output)) == [{"id": 1}, {"id": 2, "size": 9}]
    latest = registry.request("GET", f"/subjects/{subject}/versions/latest")
    assert (latest["version"], json.loads(latest["schema"])) == (2, record(ID, size))
