"""PostgreSQL's binary COPY format, for rows that kspec's own are compared with."""

import struct

HEADER = b"PGCOPY\n\xff\r\n\0" + bytes(8)
TRAILER = struct.pack("!h", -1)


def row(cells):
    """Each cell is bytes, or None for NULL."""
    return struct.pack("!h", len(cells)) + b"".join(
        struct.pack("!i", -1) if cell is None else struct.pack("!i", len(cell)) + cell
        for cell in cells
    )
