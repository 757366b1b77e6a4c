"""Makes Blender's names, which may hold anything, safe for file names and text formats."""

import hashlib
import re
import unicodedata
from collections.abc import Callable, Iterable

from .files import plain_spaces

_MAX_STEM_LENGTH = 80
_UNSAFE_IN_FILE_NAME = re.compile(r"[^A-Za-z0-9._-]")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com[1-9]|lpt[1-9])(\.|$)", re.IGNORECASE)


def safe_stem(name: str) -> str:
    """Turns a name into a file name that every system and engine accepts."""
    stem = _UNSAFE_IN_FILE_NAME.sub("_", name).strip(".")[:_MAX_STEM_LENGTH].rstrip(".") or "_"
    return f"_{stem[: _MAX_STEM_LENGTH - 1]}" if _WINDOWS_DEVICE.match(stem) else stem


def distinct_stem(name: str) -> str:
    """Returns `safe_stem`, and adds a hash of the name if more than its spaces had to change."""
    stem = safe_stem(name)
    return stem if stem == name.replace(" ", "_") else hashed_stem(name)


def exact_stem(name: str) -> str:
    """Returns `safe_stem`, and adds a hash of the name if anything had to change."""
    return name if safe_stem(name) == name else hashed_stem(name)


def hashed_stem(name: str) -> str:
    digest = hashlib.sha256(name.encode(errors="surrogatepass")).hexdigest()
    return f"{safe_stem(name)[: _MAX_STEM_LENGTH - 7]}-{digest[:6]}"


class FileNames:
    """Hands out safe file names that differ from each other even where case is ignored."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._last_tries: dict[tuple[str, ...], tuple[str, bytes]] = {}  # where each search ended

    def reserve(self, names: Iterable[str]) -> None:
        self._taken.update(name.lower() for name in names)

    def claim(
        self,
        name: str,
        suffix: str,
        identity: str = "",
        is_available: Callable[[str], bool] = bool,
        owner: str = "",
    ) -> str:
        """Returns an unused file name. On a clash it adds a hash, which is stable between exports.

        The hash covers `name` and `identity`. If `is_available` refuses a name, the next hash also
        covers `owner`, so that exports which want the same name try different alternatives.
        """
        stem, search = safe_stem(name), (name, suffix, identity, owner)
        first = stem + suffix, f"{identity}\0{name}".encode(errors="replace")
        result, digest = self._last_tries.get(search, first)
        while (is_taken := result.lower() in self._taken) or not is_available(result):
            salt = b"" if is_taken else owner.encode(errors="surrogatepass")
            digest = hashlib.sha256(digest + salt).digest()
            result = f"{stem[: _MAX_STEM_LENGTH - 7]}-{digest.hex()[:6]}{suffix}"
        self._taken.add(result.lower())
        self._last_tries[search] = result, digest
        return result


def unique_names(names: list[str], clean: Callable[[str], str] = str) -> list[str]:
    """Cleans each name, and numbers repeats as Blender does. A clean name keeps its spelling."""
    cleaned = [clean(name) for name in names]
    reserved = set(cleaned)
    if len(reserved) == len(cleaned):
        return cleaned
    last_number: dict[str, int] = {}
    for index in sorted(range(len(names)), key=lambda i: cleaned[i] != names[i]):
        base = cleaned[index]
        if base not in last_number:
            last_number[base] = 0
            continue
        while cleaned[index] in reserved:
            last_number[base] += 1
            cleaned[index] = f"{base}.{last_number[base]:03}"
        reserved.add(cleaned[index])
    return cleaned


def name_key(name: str) -> str:
    """Returns a key that is equal for names that differ only in case, spaces or accents' form."""
    return unicodedata.normalize("NFC", plain_spaces(name)).casefold().replace(" ", "_")


def one_line(text: str) -> str:
    """Turns control characters and every run of white space into one space."""
    if not text.isprintable():
        text = "".join(c if c.isprintable() else " " for c in text)
    return " ".join(text.split())


def valid_text(text: str) -> str:
    """Replaces bytes that were not UTF-8 with "?", because Blender refuses them."""
    return text.encode(errors="replace").decode()


def to_ascii(text: str) -> str:
    """Drops accents, and turns what is still not ASCII into underscores."""
    letters = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return "".join(c if c.isascii() else "_" for c in letters)
