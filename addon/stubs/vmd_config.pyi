from typing import type_check_only

@type_check_only
class ConfigLine:
    line: int
    type: str
    fraction: int | None
    forced_fraction: int | None  # What the hardware uses in place of a stated fraction.

def parse_gx_config(text: bytes, /) -> dict[str, ConfigLine]: ...
