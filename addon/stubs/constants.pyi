DOMAINS: dict[str, int]
FACE_FATES: dict[str, int]
CHANNELS: dict[str, int]
USAGES: dict[str, int]
GX_FORMATS: dict[str, int]
GX_ALPHAS: dict[str, int]
GX_WRAPS: dict[str, int]
VMD_PASSES: dict[str, int]
VMD_BILLBOARDS: dict[str, int]
PACK: dict[str, int]
PACK_MAPS: dict[str, int]

GX_LARGEST_PALETTE: int
GX_TALLEST_TILE: int
GX_LARGEST_SIDE: int
GAMECUBE_MEMORY: int
VMD_NONE: int
VMD_MAX_FRAMES: int
SCREEN_WIDTH: int
SCREEN_HEIGHT: int
LIGHT_COUNT: int
