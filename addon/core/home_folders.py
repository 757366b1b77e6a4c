"""Hides the user's name in the paths that an imported file brought along."""

import os
import re
from pathlib import Path

_SLASH = r"[\\/]++"
# A folder's name may hold spaces, but in a line of text it ends where the next path starts.
_WORD = r"""[^\s\\/:"<>|;,=]++"""
_NAME = rf"{_WORD}(?:,? (?![A-Za-z]:){_WORD}){{0,7}}+"
_START = r"(?<![\w\\/.~])(?:file:)?(?:[\\/?.]{0,4}[A-Za-z]:|\.\.)?"
_HOMES = r"(?:home|(?i:Users|Documents and Settings))"
# Homes may lie deep, as in /mnt/c/Users. Below `saves` there are only worlds, whatever their names.
_ABOVE_HOMES = rf"(?:(?!saves[\\/]){_NAME}{_SLASH}){{0,6}}?"
_HOME = rf"{_START}{_SLASH}(?:root(?![^\s\\/])|{_ABOVE_HOMES}{_HOMES}{_SLASH}{_NAME})"
_WINE_HOME = rf"(?:(?:{_SLASH}{_NAME}){{0,9}}?{_SLASH}drive_c{_SLASH}{_HOMES}{_SLASH}{_NAME})?"
_WEB_ADDRESS = r"\b(?:https?|ftp)://\S*"


def without_home_folders(text: str) -> str:
    """Returns the text with `~` for each home folder, of any user on Windows, macOS or Linux."""
    homes = [_HOME]
    own = Path(os.path.expanduser("~")).parts[1:]  # noqa: PTH111  (never raises)
    if own:  # this user's home may be anywhere
        homes.insert(0, rf"{_START}{_SLASH}{_SLASH.join(map(re.escape, own))}(?![^\\/])")
    pattern = rf"({_WEB_ADDRESS})|(?:{'|'.join(homes)}){_WINE_HOME}"
    return re.sub(pattern, lambda match: match[1] or "~", text)


def is_same_path(first: str, second: str) -> bool:
    """Tells whether two world paths are equal, or one is the other as an export writes it."""
    first, second = first.replace("\\", "/"), second.replace("\\", "/")
    return first in (second, without_home_folders(second)) or second == without_home_folders(first)
