from ..core.arrays import F32, I32, U8
from ..features.player.format.player import SkinBox

def skin_box(box: SkinBox, bend_reach: int, /) -> tuple[F32, I32, F32]: ...
def skin_columns(
    box: SkinBox, inner: float, rgba: U8, least_alpha: int, /
) -> tuple[F32, I32, F32]: ...
