"""JSON whose numbers keep their spelling, so that 100.10 differs from 100.1 and -0.0 from 0."""

import json
from dataclasses import dataclass


@dataclass(frozen=True)
class Number:
    text: str


def _refuse(constant):
    raise ValueError(f"{constant} is not JSON")


def loads(text):
    return json.loads(text, parse_int=Number, parse_float=Number, parse_constant=_refuse)


def dumps(value):
    if isinstance(value, Number):
        return value.text
    if isinstance(value, list):
        return "[" + ", ".join(map(dumps, value)) + "]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{dumps(key)}: {dumps(item)}" for key, item in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)
