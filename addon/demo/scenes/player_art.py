"""The example player's skin and sword: an airship pilot. A letter is a texel, a dot a hole."""

import numpy as np

from ...core.arrays import U8

_COLORS = {
    letter: bytes.fromhex(color + "ff")
    for letters, colors in (
        ("Ss", "f0bc94 d99c78"),  # skin
        ("Hhi", "b8502a 933a20 d66f38"),  # hair
        ("WEm", "f6f2e8 25705a b8645a"),  # white, eyes, mouth
        ("Ccd", "24889a 1a687c 3aa8b4"),  # coat
        ("Rr", "e0483c b03034"),  # scarf
        ("LlK", "7a5034 583824 30262a"),  # leather
        ("Gg", "f5c84c c8922c"),  # brass
        ("Pp", "464c68 383c54"),  # trousers
        ("Ff", "ece0c4 cfc0a0"),  # linen and fleece
        ("ABb", "e4fbff 94dcec 4c94b8"),  # glass and steel
    )
    for letter, color in zip(letters, colors.split(), strict=True)
} | {".": bytes(4)}

# Each box unfolded: its top and bottom where it has them, then its right, front, left and back.
_HEAD = """
........ HHiHHHhH ssssssss ........
........ HiHHHiHH ssssssss ........
........ HiHhHiHH ssssssss ........
........ HHHhHHHi ssssssss ........
........ hHiHHhHi ssssssss ........
........ HHiHHHHH ssssssss ........
........ HiHHiHHh ssssssss ........
........ HHHHiHHH ssssssss ........
HHiHHHiH HiHHiHHH HiHHHiHH HHiHHiHH
HHHHhHHH HHHhHHiH HHHhHHHH HiHHHHiH
hHHHHHHH HHHHHhHH HHHHHHHh HHHhHHHH
HhHHHHhH HhSSSShH HhHHHHhH HHHHHhHH
hHHhSShS SWESSEWS ShSShHHh hHhHHHHh
hhHhsSSS SWESSEWS SSSshHhh hHhHhHhh
hhhSSSSS SSSSSSSS SSSSShhh hhhHhhhh
shssSSSS sSSmmSSs SSSSsshs shhhhhhs
"""
_HAT = """
........ .GG..GG. ........ ........
LLLLLgLL GABggABG LLgLLLLL LLLGGLLL
lllllgll gBb..Bbg llglllll lllgglll
HH.H...H H......H H...H.HH H.HHi.HH
.H...... ........ ......H. ..Hh..h.
"""
_BODY = """
.... CCCCCCCC PPPPPPPP ....
.... CCCssCCC PPPPPPPP ....
.... CCCssCCC PPPPPPPP ....
.... CCCCCCCC PPPPPPPP ....
CCCC CCFssFCC CCCC CCCCCCCC
CCCC CCFFFFCC CCCC CCCCCCCC
cccc CCFFFFCC cccc CCCCCCCC
cccc CCFfFFCC cccc CCCCCCCC
cccc CCFFgFCC cccc CCCCCCCC
cccc CCFfFFCC cccc CCCCCCCC
cccc CCFFgFCC cccc CCCCCCCC
cccc CCffffCC cccc cccccccc
LLLL LLLGGLLL LLLL LLLLLLLL
llll lllgglll llll llllllll
PPPP PPPPPPPP PPPP PPPPPPPP
PPPP PPPppPPP PPPP PPPPPPPP
"""
_JACKET = """
.... RRRRRRRR ........ ....
.... R......R ........ ....
.... R......R ........ ....
.... RRRRRRRR ........ ....
RRRR RRRRRRRR RRRR RRRRRRRR
rrrr CrrRRRrC rrrr rrrrRRrr
.... Cd..RrdC .... CdCCRrdC
.... Cd..RrdC .... CCCCRrCC
.... CG...rGC .... CCCCrCCC
.... Cd....dC .... CCCCCCCC
.... CG....GC .... CcCCCCcC
.... cc....cc .... cccccccc
.... ........ .... ........
.... ........ .... ........
CCCC Cd....dC CCCC CCCccCCC
CCCC Cd....dC CCCC CCCccCCC
"""
_ARM = """
.... CddC llll ....
.... dCCd lLLl ....
.... dCCd lLLl ....
.... CddC llll ....
dddd dddd dddd dddd
CCCC CCCC CCCC CCCC
CGGC CCCC CGGC CCCC
CggC CCCC CggC CCCC
CCCC CCCc CCCC cCCC
cCCc cccc cCCc cccc
cccc cccc cccc cccc
ssss ssss ssss ssss
SSSS SSSS SSSS SSSS
LLLL LLLL LLLL LLLL
LgLL LLLL LLgL LLLL
llll llll llll llll
"""
_CUFF = """
FFFF FFFF FFFF FFFF
fFff ffFf fFff ffFf
"""
_LEG = """
.... PPPP KKKK ....
.... PPPP KKKK ....
.... PPPP KKKK ....
.... PPPP KKKK ....
PPPP PPPP PPPP PPPP
PPPP PPPP PPPP PPPP
PpPP PPPP PPpP PPPP
PpPP PPPP PPpP PPPP
PpPP PppP PPpP PPPP
pppp pppp pppp pppp
LLLL LLLL LLLL LLLL
LLLL LLLL LLLL LLLL
LLLL LggL LLLL LLLL
lLLL LLLL LLLl llll
llLL LLLL LLll llll
KKKK KKKK KKKK KKKK
"""
_SKIN = (  # left, top, art
    (0, 0, _HEAD),
    (32, 8, _HAT),
    (16, 16, _BODY),
    (16, 32, _JACKET),
    (40, 16, _ARM),
    (32, 48, _ARM),
    (40, 41, _CUFF),
    (48, 57, _CUFF),
    (0, 16, _LEG),
    (16, 48, _LEG),
    (0, 42, _CUFF),
    (0, 58, _CUFF),
)

_SWORD = """
..............BA
............BAAb
...........BAABb
..........BAABb.
.........BAABb..
........BAABb...
.......BAABb....
...G..BAABb.....
...GgBAABb......
....GRABb.......
....gRRb........
...LlgGg........
..Ll...GG.......
GLl.............
Gg..............
................
"""


def pilot_skin() -> U8:
    """Returns the skin as (64, 64, 4) bytes, top row first."""
    skin = np.zeros((64, 64, 4), np.uint8)
    for left, top, art in _SKIN:
        for y, row in enumerate(_rows(art), top):
            skin[y, left : left + len(row)] = row
    return skin


def pilot_sword() -> U8:
    """Returns the sword as (16, 16, 4) bytes, top row first."""
    return np.array(_rows(_SWORD))


def _rows(art: str) -> list[U8]:
    lines = art.replace(" ", "").split()
    rows = (b"".join(_COLORS[letter] for letter in line) for line in lines)
    return [np.frombuffer(row, np.uint8).reshape(-1, 4) for row in rows]
