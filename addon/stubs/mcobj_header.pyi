from typing import Any, type_check_only

from ..core.arrays import U8

@type_check_only
class HeaderQuirk:
    code: str
    line: int
    key: bytes

@type_check_only
class ParsedHeader:
    values: dict[str, Any]  # text is bytes
    quirks: list[HeaderQuirk]
    extras_inside: bytes
    extras_after: bytes
    complete: bool  # the header and the comments after it ended within the data

def parse_header(data: bytes, /) -> ParsedHeader | None: ...
def header_text(values: dict[str, object], extras: bytes, /) -> U8: ...
