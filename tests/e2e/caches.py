"""Export builders for dynamic and persistent Lookups."""
import ctypes.util
import struct

import pytest

from exports import Port, add

once = pytest.mark.usefixtures("one_shape")
NEW_LOOKUP_ROW = Port("NewLookupRow integer", PORTTYPE="DYNLOOKUP/OUTPUT")


def make_dynamic(lookup, **associations):
    """Each association is the name of an input, Sequence-ID or an expression, or else the attributes of the port."""
    lookup.element.insert(0, add(lookup.element, "TRANSFORMFIELD", **NEW_LOOKUP_ROW.describe()))
    del lookup.element[-1]
    add(lookup.element, "TABLEATTRIBUTE", NAME="Dynamic Lookup Cache", VALUE="YES")
    lookup.outputs["NewLookupRow"] = NEW_LOOKUP_ROW
    for port, association in associations.items():
        lookup.set_port(port, **(association if isinstance(association, dict) else {"REF_FIELD": association}))
    return lookup


def cache_files(outcome):
    return {name: content for name, content in outcome.files.items() if name.startswith("Cache/")}


def sets(*settings):
    return [word for setting in settings for word in ("--set", setting)]


def with_record_changed(content, change):
    """A cache file whose first record is what change makes of it, and whose checksums are right all the same."""
    digest = ctypes.CDLL(ctypes.util.find_library("xxhash")).XXH3_64bits_withSeed
    digest.argtypes, digest.restype = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64], ctypes.c_uint64
    made, rest, blocks, checksum = content[:24], content[24:], [], 0
    while rest:
        [length] = struct.unpack_from("<Q", rest)
        blocks.append(rest[8:8 + length])
        rest = rest[16 + length:]
    [length] = struct.unpack_from("<I", blocks[1])
    record = change(blocks[1][4:4 + length])
    blocks[1] = struct.pack("<I", len(record)) + record + blocks[1][4 + length:]
    for block in blocks:
        checksum = digest(block, len(block), checksum)
        made += struct.pack("<Q", len(block)) + block + struct.pack("<Q", checksum)
    return made
