"""Avro schemas, briefly."""


def record(name="Row", /, **types):
    """A type that ends in ? is nullable."""

    def avro(kind):
        return ["null", kind[:-1]] if isinstance(kind, str) and kind.endswith("?") else kind

    fields = [{"name": field, "type": avro(kind)} for field, kind in types.items()]
    return {"type": "record", "name": name, "fields": fields}
