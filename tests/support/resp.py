"""RESP, read strictly."""


class RespError(Exception):
    pass


def encode(value):
    if isinstance(value, RespError):
        return f"-{value}\r\n".encode()
    if isinstance(value, list):
        return b"*%d\r\n" % len(value) + b"".join(map(encode, value))
    if isinstance(value, int):
        return b":%d\r\n" % value
    return b"$-1\r\n" if value is None else b"$%d\r\n%s\r\n" % (len(value.encode()), value.encode())


def read(stream):
    line = stream.readline()
    if not line.endswith(b"\r\n"):
        raise ConnectionError(f"not a whole line: {line!r}")
    mark, text = line[:1], line[1:-2].decode()
    if mark == b"-":
        raise RespError(text)
    if mark == b"*":
        return [read(stream) for _ in range(int(text))]
    if mark != b"$":
        return {b"+": str, b":": int}[mark](text)
    if text == "-1":
        return None
    data = stream.read(int(text) + 2)
    if data[int(text) :] != b"\r\n":
        raise ConnectionError(f"a string is not as long as it says: {data!r}")
    return data[:-2].decode()
