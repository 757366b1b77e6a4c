from .stubs.atlas import *  # noqa: F403
from .stubs.bc4 import *  # noqa: F403
from .stubs.bc7 import *  # noqa: F403
from .stubs.capture import *  # noqa: F403
from .stubs.constants import *  # noqa: F403
from .stubs.dds import *  # noqa: F403
from .stubs.foliage import *  # noqa: F403
from .stubs.gx_texture import *  # noqa: F403
from .stubs.image import *  # noqa: F403
from .stubs.item import *  # noqa: F403
from .stubs.limbs import *  # noqa: F403
from .stubs.maths import *  # noqa: F403
from .stubs.mcobj import *  # noqa: F403
from .stubs.mcobj_header import *  # noqa: F403
from .stubs.merge import *  # noqa: F403
from .stubs.mesh import *  # noqa: F403
from .stubs.mtl import *  # noqa: F403
from .stubs.obj_read import *  # noqa: F403
from .stubs.overlaps import *  # noqa: F403
from .stubs.pack import *  # noqa: F403
from .stubs.pack_describe import *  # noqa: F403
from .stubs.pack_keys import *  # noqa: F403
from .stubs.panels import *  # noqa: F403
from .stubs.pivot import *  # noqa: F403
from .stubs.player import *  # noqa: F403
from .stubs.png import *  # noqa: F403
from .stubs.raster import *  # noqa: F403
from .stubs.rig import *  # noqa: F403
from .stubs.scene import *  # noqa: F403
from .stubs.tangents import *  # noqa: F403
from .stubs.tev import *  # noqa: F403
from .stubs.unwrap import *  # noqa: F403
from .stubs.vmd_clip import *  # noqa: F403
from .stubs.vmd_config import *  # noqa: F403
from .stubs.vmd_contents import *  # noqa: F403
from .stubs.vmd_file import *  # noqa: F403
from .stubs.vmd_geometry import *  # noqa: F403
from .stubs.vmd_preview import *  # noqa: F403

VERSION: str

class Fault(ValueError):
    args: tuple[str, str]
