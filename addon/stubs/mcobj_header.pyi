from typing import Any

def parse_header(
    data: bytes, /
) -> tuple[dict[str, Any], list[tuple[str, int, bytes]], bool] | None: ...
