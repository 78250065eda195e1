"""A stand-in for `tile38-server`: points, GeoJSON, fields and expiry, with an append-only file.

It answers the tests' commands as the real one does, and anything else with an error. Like one that
was started with `-o json`, it answers in JSON until a client asks for RESP.
"""

import argparse
import contextlib
import json
import math
import socketserver
import threading
import time
from pathlib import Path

from tests.support import resp
from tests.support.resp import RespError

EARTH_METRES = 6_371_000
GEOJSON_TYPES = {"Point", "LineString", "Polygon", "Feature", "FeatureCollection"}


def number(text):
    try:
        return float(text)
    except ValueError:
        raise RespError(f"ERR invalid argument '{text}'") from None


def plain(value):
    return int(value) if value.is_integer() else value


def metres_between(first, second):
    (lon1, lat1), (lon2, lat2) = (map(math.radians, point) for point in (first, second))
    across = math.cos(lat1) * math.cos(lat2) * math.sin((lon2 - lon1) / 2) ** 2
    return 2 * EARTH_METRES * math.asin(math.sqrt(math.sin((lat2 - lat1) / 2) ** 2 + across))


def compared(text):
    """A field's value as the server compares it: numbers as doubles, text without ASCII's case."""
    try:
        value = json.loads(text, parse_int=float)
    except ValueError:
        value = text
    if isinstance(value, str):
        return "text", value.encode().lower()
    return ("number", value) if isinstance(value, float) else ("other", text)


def set_field(fields, name, text):
    if text == "0":
        fields.pop(name, None)
    elif name not in fields or compared(fields[name]) != compared(text):
        fields[name] = text


def parse_set(words, old):
    item = {"fields": dict(old["fields"]) if old else {}, "expires": None}
    while words:
        match words:
            case ["FIELD", name, value, *words] if name not in ("z", "lat", "lon"):
                set_field(item["fields"], name, value)
            case ["EX", seconds, *words]:
                item["expires"] = time.time() + number(seconds)
            case ["POINT", lat, lon, *words]:
                position = [plain(number(lon)), plain(number(lat))]
                item["object"] = {"type": "Point", "coordinates": position}
            case ["OBJECT", text, *words]:
                item["object"] = json.loads(text)
                if (kind := item["object"].get("type")) not in GEOJSON_TYPES:
                    raise RespError(f"ERR type '{kind}' is unknown")
            case _:
                raise RespError(f"ERR invalid argument '{words[0]}'")
    if "object" not in item:
        raise RespError("ERR wrong number of arguments for 'set' command")
    return item


class Store:
    def __init__(self, folder):
        self.password = json.loads((folder / "config").read_text())["requirepass"]
        self.keys, self.read_only, self.lock = {}, False, threading.Lock()
        self.file = (folder / "appendonly").open("a+b", buffering=0)
        with (folder / "appendonly").open("rb") as past, contextlib.suppress(ConnectionError):
            while True:
                self.write(resp.read(past))

    def write(self, command):
        items = self.keys.setdefault(command[1], {})
        if command[0] == "DEL":
            return int(items.pop(command[2], None) is not None)
        items[command[2]] = parse_set(command[3:], items.get(command[2]))
        return "OK"

    def answer(self, command):
        items = self.keys.get(command[1], {})
        match command:
            case ["SET", _, _, _, *_] | ["DEL", _, _]:
                if self.read_only:
                    raise RespError("ERR read only")
                reply = self.write(command)
                self.file.write(resp.encode(command))
                return reply
            case ["READONLY", answer]:
                self.read_only = answer == "yes"
                return "OK"
            case ["GET", _, id_, "WITHFIELDS"]:
                item = items.get(id_)
                fields = item and [word for pair in sorted(item["fields"].items()) for word in pair]
                return item and [json.dumps(item["object"]), *([fields] if fields else [])]
            case ["TTL", _, id_]:
                expires = items[id_]["expires"] if id_ in items else None
                return int(expires - time.time()) if expires else -1 if id_ in items else -2
            case ["SCAN", _, "COUNT"]:
                return len(items)
            case ["NEARBY", _, "IDS", "POINT", lat, lon, radius]:
                here = (number(lon), number(lat))
                far = {
                    i: metres_between(here, each["object"]["coordinates"])
                    for i, each in items.items()
                }
                return [0, sorted((i for i in far if far[i] <= number(radius)), key=far.get)]
        raise RespError(f"ERR unknown command '{command[0]}'")


class Client(socketserver.StreamRequestHandler):
    logged_in = in_resp = False

    def handle(self):
        with contextlib.suppress(ConnectionError):
            while True:
                command = resp.read(self.rfile)
                try:
                    reply = self.answer(self.server.store, command)
                except RespError as error:
                    reply = error
                if not self.in_resp:
                    reply = json.dumps({"ok": not isinstance(reply, RespError)})
                self.wfile.write(resp.encode(reply))

    def answer(self, store, command):
        if command == ["OUTPUT", "resp"]:
            self.in_resp = True
            return "OK"
        if command[0] == "AUTH":
            self.logged_in = command[1:] == [store.password]
            return "OK" if self.logged_in else RespError("ERR invalid password")
        if not self.logged_in:
            return RespError("ERR authentication required")
        with store.lock:
            return store.answer(command)


def main():
    parser = argparse.ArgumentParser(add_help=False)
    for flag, kind in {"-h": str, "-p": int, "-d": Path}.items():
        parser.add_argument(flag, type=kind, required=True)
    flags = parser.parse_args()
    socketserver.ThreadingTCPServer.allow_reuse_address = True
    with socketserver.ThreadingTCPServer((flags.h, flags.p), Client) as server:
        server.store = Store(flags.d)
        server.serve_forever()


if __name__ == "__main__":
    main()
