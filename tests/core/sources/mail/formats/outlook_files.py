"""Builds Outlook .msg files for tests. No library writes their container."""

import struct
from datetime import UTC, datetime

END, NONE = 0xFFFFFFFE, 0xFFFFFFFF


class Narrow(bytes):
    """Text in a code page."""


def storage(properties, header=8, **children):
    table, streams = bytes(header), {}
    for tag, value in properties.items():
        if isinstance(value, datetime):
            ticks = int((value - datetime(1601, 1, 1, tzinfo=UTC)).total_seconds()) * 10**7
            table += struct.pack("<HHIQ", 0x40, tag, 6, ticks)
        elif isinstance(value, int):
            table += struct.pack("<HHIQ", 0x03, tag, 6, value)
        elif value is not None:
            kind = {str: 0x1F, Narrow: 0x1E, bytes: 0x102}[type(value)]
            data = value.encode("utf-16-le") if isinstance(value, str) else value
            streams[f"__substg1.0_{tag:04X}{kind:04X}"] = data
            table += struct.pack("<HHIQ", kind, tag, 6, len(data))
    return {"__properties_version1.0": table, **streams, **children}


def message(properties, recipients=(), attachments=(), header=32):
    children = {f"__recip_version1.0_#{n:08X}": storage(each) for n, each in enumerate(recipients)}
    children |= {f"__attach_version1.0_#{n:08X}": each for n, each in enumerate(attachments)}
    return storage(properties, header, **children)


def compound_file(tree):
    """Every stream must be under 4,096 bytes, so that all lie in the mini stream."""
    entries, small, small_chain = [["Root Entry", 5, NONE, NONE, 0, 0]], bytearray(), []

    def chain(table, count):
        start = len(table)
        table += [*range(start + 1, start + count), END][:count]
        return start if count else END

    def add(parent, children):
        link = (parent, 3)
        for name, content in children.items():
            link[0][link[1]] = len(entries)
            entries.append(entry := [name, 1, NONE, NONE, 0, 0])
            link = (entry, 2)
            if isinstance(content, dict):
                add(entry, content)
            else:
                entry[1], entry[4], entry[5] = 2, chain(small_chain, -(-len(content) // 64)), len(content)
                small.extend(content + bytes(-len(content) % 64))

    def table_bytes(table):
        return struct.pack(f"<{len(table)}I", *table) + b"\xff" * (-len(table) * 4 % 512)

    add(entries[0], tree)
    sectors, small_table = [0xFFFFFFFD], table_bytes(small_chain)
    directory_start = chain(sectors, -(-len(entries) // 4))
    small_table_start = chain(sectors, len(small_table) // 512)
    entries[0][4:] = chain(sectors, -(-len(small) // 512)), len(small)
    directory = b"".join(
        struct.pack("<64sHBBIII36xIQ", name.encode("utf-16-le"), len(name) * 2 + 2, kind, 1, NONE, *rest)
        for name, kind, *rest in entries
    )
    fields = (0x3E, 3, 0xFFFE, 9, 6, 1, directory_start, 4096, small_table_start, len(small_table) // 512, END, 0, 0)
    header = struct.pack("<8s16x5H10x2I4x6I", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", *fields).ljust(512, b"\xff")
    pieces = (header, table_bytes(sectors), directory, small_table, bytes(small))
    return b"".join(piece + bytes(-len(piece) % 512) for piece in pieces)
