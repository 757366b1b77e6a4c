"""Reads files that may be missing or damaged, and keeps a list of their faults."""

import os
from pathlib import Path
from typing import Any

from ....core import limits
from ....core.files import read_whole
from ....core.json_text import parse_json
from ....core.report import Error, Report, quoted
from .schema import Schema

Document = dict[str, Any]


class Audit:
    def __init__(self, scene: Path) -> None:
        self.report = Report(files=[scene])
        self.valid = True
        self.versioned = False
        self._folder = scene.parent.resolve()

    def name(self, path: Path) -> str:
        """Returns a file's quoted path from the scene's folder, for messages."""
        is_inside = path.is_relative_to(self._folder)
        return quoted((path.relative_to(self._folder) if is_inside else path).as_posix())

    def fault(self, path: Path, message: str, code: str = "BAD_FILE") -> None:
        self.valid = False
        self.report.warn(code, f"{self.name(path)}: {message}")

    def follow(self, holder: Path, reference: str) -> Path | None:
        """Returns the file that a reference names, or records a fault and returns None.

        A pipe or a device counts as missing, because reading it might never end.
        """
        if "\\" in reference or reference.startswith("/"):
            self.fault(holder, f"{quoted(reference)} must be a relative path with /")
            return None
        try:
            path = Path(os.path.realpath(holder.parent / reference))
            if path.is_file():
                return path
        except (OSError, ValueError):
            pass  # no file can have this name
        self.fault(holder, f"the file {quoted(reference)} does not exist", "NOT_FOUND")
        return None

    def read(self, path: Path, limit: limits.Limit = limits.SCENE_PART) -> bytes | None:
        try:
            return read_whole(path, limit)
        except Error as error:
            self.fault(path, error.message, error.code)
            return None

    def load(self, path: Path) -> Document | None:
        data = self.read(path, limits.SCENE_JSON)
        if data is None:
            return None
        try:
            document = parse_json(data.decode(), path, limits.SCENE_JSON, "BAD_FILE", _refuse)
        except UnicodeDecodeError as error:
            self.fault(path, f"not JSON in UTF-8 ({error})")
        except Error as error:
            self.fault(path, error.message.removeprefix(f"{quoted(path)} "), error.code)
        else:
            if isinstance(document, dict):
                return document
            self.fault(path, "must hold a JSON object")
        return None

    def check(self, path: Path, document: Any, schema: Schema, where: str = "") -> Document:
        """Checks a JSON object against a schema. Returns only the entries that are valid."""
        if not isinstance(document, dict):
            self.fault(path, f"{where}must be an object")
            return {}
        for key in schema.missing(document, self.versioned):
            self.fault(path, f"{where}{quoted(key)} is missing")
        valid = {}
        for key, value in document.items():
            rule = schema.rule(key)
            if rule is None:
                self.report.warn("UNKNOWN_KEY", f"{self.name(path)}: {quoted(key)} is no known key")
            elif rule.holds(value):
                valid[key] = value
            else:
                self.fault(path, f"{where}{quoted(key)} must be {rule.wanted}")
        return valid

    def load_checked(self, path: Path, schema: Schema) -> Document:
        document = self.load(path)
        return {} if document is None else self.check(path, document, schema)


def _refuse(constant: str) -> None:
    raise Error("BAD_FILE", f"not JSON, as {constant} is no number")
