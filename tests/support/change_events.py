"""Change events in connect_json, from any number of tables that each have a schema of their own."""

import json


def spec(prefix):
    """Copies each topic that starts with `prefix` to a table of its name."""
    return {
        "source": {
            "brokers": "${KAFKA_BROKERS}",
            "topics_regex": f"{prefix}.*",
            "key": "connect_json",
            "value": "connect_json",
        },
        "transforms": [{"debezium": {}}],
        "sink": {
            "dialect": "postgres",
            "url": "${DATABASE_URL}",
            "keys_from": "key",
            "create": True,
        },
    }


def _struct(name, fields, **more):
    return {"type": "struct", "name": name, "fields": fields, **more}


def event(topic, number):
    """The key and the value for the insertion of a row."""
    id_ = {"field": "id", "type": "int32"}
    columns = [id_, {"field": "name", "type": "string", "optional": True}]
    rows = [
        _struct(f"{topic}.Value", columns, field=field, optional=True)
        for field in ("before", "after")
    ]
    envelope = _struct(f"{topic}.Envelope", [*rows, {"field": "op", "type": "string"}])
    change = {"before": None, "after": {"id": number, "name": f"row {number}"}, "op": "c"}
    key = {"schema": _struct(f"{topic}.Key", [id_]), "payload": {"id": number}}
    return key, {"schema": envelope, "payload": change}


def record(topic, number):
    """The same as a line of `--input`."""
    key, value = event(topic, number)
    return {"topic": topic, "key": key, "value": value}


def send(producer, topic, numbers):
    for number in numbers:
        key, value = (json.dumps(part).encode() for part in event(topic, number))
        producer.send(topic, value, key=key, partition=0)
