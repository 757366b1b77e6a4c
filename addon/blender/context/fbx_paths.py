"""Takes the folders of the user's disk out of a binary FBX that Blender wrote.

Blender notes where the .blend and each embedded image lie, and has no setting against it.
"""

import re
import struct

_HEADER_SIZE = 27
_RECORD = struct.Struct("<IIIB")  # where it ends, its values' count and size, its name's length
_PATH_RECORDS = (b"FileName", b"Filename", b"RelativeFilename")
_PATH_PROPERTIES = (b"Path", b"RelPath")
_BLEND_PROPERTY = b"Original|ApplicationNativeFile"
_FOOTER_START, _FOOTER_END = 20, 140  # their sizes; zeros between them pad to 16 bytes


def without_folders(fbx: bytes) -> bytes:
    """Returns the file with the .blend's path emptied, and each image's cut to its file name."""
    result = bytearray(fbx[:_HEADER_SIZE])
    footer = _copy_records(fbx, _HEADER_SIZE, len(fbx), result)
    result += fbx[footer : footer + _FOOTER_START]
    result += bytes(16 - len(result) % 16)
    return bytes(result + fbx[-_FOOTER_END:])


def _copy_records(fbx: bytes, start: int, limit: int, result: bytearray) -> int:
    """Copies a list of records, with the empty one that closes it. Returns where it ended."""
    while start < limit:
        end, count, size, name_length = _RECORD.unpack_from(fbx, start)
        if not end:
            result += bytes(_RECORD.size)
            return start + _RECORD.size
        values_start = start + _RECORD.size + name_length
        name = fbx[start + _RECORD.size : values_start]
        values = _cleaned(name, fbx[values_start : values_start + size])
        position = len(result)
        result += bytes(_RECORD.size) + name + values
        _copy_records(fbx, values_start + size, end, result)
        _RECORD.pack_into(result, position, len(result), count, len(values), name_length)
        start = end
    return start


def _cleaned(name: bytes, values: bytes) -> bytes:
    if name not in (b"P", *_PATH_RECORDS) or not (strings := _strings(values)):
        return values
    if name in _PATH_RECORDS or strings[0] in _PATH_PROPERTIES:
        strings[-1] = re.split(rb"[/\\]", strings[-1])[-1]
    elif strings[0] == _BLEND_PROPERTY:
        strings[-1] = b""
    return b"".join(b"S" + struct.pack("<I", len(text)) + text for text in strings)


def _strings(values: bytes) -> list[bytes]:
    """Returns a record's values if all of them are strings, and otherwise none."""
    strings, start = [], 0
    while values[start : start + 1] == b"S":
        end = start + 5 + struct.unpack_from("<I", values, start + 1)[0]
        strings.append(values[start + 5 : end])
        start = end
    return strings if start == len(values) else []
