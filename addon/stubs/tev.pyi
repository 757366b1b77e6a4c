TEV_KINDS: dict[str, int]
TEV_BLENDS: dict[str, int]
TEV_MAX_TERMS: int
TEV_MAX_MAPS: int
TEV_ABSENT: int
TEV_KONSTS: int

def tev_stage_count(graph: tuple[object, ...], is_shaded: bool, /) -> int: ...
