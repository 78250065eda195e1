"""Confluent's Protobuf serializer, for schemas that a test gives as .proto text."""

import base64
import sys
import tempfile
from pathlib import Path

from confluent_kafka.schema_registry import Schema, SchemaRegistryClient
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory

from tests.support.process import run_tool
from tests.support.producer import registry_conf, serializer_conf


def message_class(files, name):
    """Compiles {file name: text} with protoc, and returns the class of the message `name`."""
    with tempfile.TemporaryDirectory() as folder:
        for file_name, text in files.items():
            path = Path(folder, file_name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        protoc = [sys.executable, "-m", "grpc_tools.protoc", "-I.", "--include_imports"]
        run_tool([*protoc, "--descriptor_set_out=set", *files], cwd=folder)
        compiled = descriptor_pb2.FileDescriptorSet.FromString(Path(folder, "set").read_bytes())
    pool = descriptor_pool.DescriptorPool()
    for file in compiled.file:
        pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName(name))


class _TextClient(SchemaRegistryClient):
    """The serializer registers a compiled file, which Confluent's registry serves as text."""

    def __init__(self, conf, files):
        super().__init__(conf)
        self._files = files

    def _as_text(self, schema):
        file = descriptor_pb2.FileDescriptorProto.FromString(base64.b64decode(schema.schema_str))
        return Schema(self._files[file.name], "PROTOBUF", schema.references)

    def register_schema_full_response(self, subject, schema, *arguments, **options):
        text = self._as_text(schema)
        return super().register_schema_full_response(subject, text, *arguments, **options)

    def lookup_schema(self, subject, schema, *arguments, **options):
        return super().lookup_schema(subject, self._as_text(schema), *arguments, **options)


def protobuf_serializer(registry, files, name, **options):
    """A serializer for `Producer.send`, of dicts in Protobuf's JSON mapping.

    `files` is one file's text or {file name: text}; imported files become references.
    """
    files = {"main.proto": files} if isinstance(files, str) else files
    message = message_class(files, name)
    client = _TextClient(registry_conf(registry), files)
    serializer = ProtobufSerializer(message, client, serializer_conf(**options))

    def serialise(value, context):
        if value is None:
            return None
        return serializer(json_format.ParseDict(value, message()), context)

    return serialise
