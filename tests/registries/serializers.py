"""Runs a vendor's own Kafka serializers, through Serialize.java."""

import json
import os
import subprocess
from pathlib import Path

from google.protobuf import descriptor_pb2, json_format

from tests.support import aws_guard
from tests.support.kafka import JVM, jars
from tests.support.process import tethered
from tests.support.protobuf import message_class

HERE = Path(__file__).parent


def avro(schema, value):
    return {"format": "avro", "schema": schema, "value": value}


def json_value(value, **schema):
    return {"format": "json_schema", "value": value, **schema}


def protobuf(files, name, value):
    """`files` is {file name: text}, and `value` is in Protobuf's JSON mapping."""
    message = json_format.ParseDict(value, message_class(files, name)())
    found = descriptor_pb2.FileDescriptorSet()

    def add(file):
        for imported in file.dependencies:
            add(imported)
        file.CopyToProto(found.file.add())

    add(message.DESCRIPTOR.file)
    return {
        "format": "protobuf",
        "files": found.SerializeToString().hex(),
        "message": name.removeprefix(f"{message.DESCRIPTOR.file.package}."),
        "value": message.SerializeToString().hex(),
    }


class Serializers:
    """A context manager. `vendor` is a folder here, whose pom.xml names the jars."""

    def __init__(self, vendor, env=None):
        classes = f"{jars(HERE / vendor / 'pom.xml')}/*"
        variables = {"PATH": os.environ["PATH"], **aws_guard.GUARD, **(env or {})}
        aws_guard.check(variables)
        command = tethered(["java", *JVM, "-cp", classes, HERE / "Serialize.java"])
        self._java = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=variables
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._java.communicate()

    def serialize(self, serializer, config, topic, datum, is_key=False):
        """Returns the bytes and the headers."""
        question = {"serializer": serializer, "config": config, "topic": topic, "is_key": is_key}
        self._java.stdin.write(json.dumps({**question, **datum}).encode() + b"\n")
        self._java.stdin.flush()
        line = self._java.stdout.readline()
        assert line, "the serializer failed, and has said why on standard error"
        answer = json.loads(line)
        headers = [(name, bytes.fromhex(value)) for name, value in answer["headers"].items()]
        return bytes.fromhex(answer["bytes"]), headers
