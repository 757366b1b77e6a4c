"""docs/codes.md lists every error and warning code that the sources use, and no other."""

import ast
import re

from tests.docs.pages import prose
from tests.paths import ROOT

CODE = "[A-Z][A-Z0-9_]+"
# The functions that are given a code, and the variables, parameters and tables that hold one.
CALLS = r"Error|Notice|Problem|Limit|_?(warn|error|fault|failure|refuse|refusal|check)|parse_json"
HOLDERS = r"code|\w*_(QUIRKS|FAULTS)"


def expressions_with_codes(node):
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)) if re.fullmatch(CALLS, name):
            yield from node.args
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)) | ast.keyword(name):
            if re.fullmatch(HOLDERS, name or ""):
                yield from node.value.keys if isinstance(node.value, ast.Dict) else [node.value]
        case ast.arguments():
            positional = zip(reversed(node.args), reversed(node.defaults), strict=False)
            defaults = [*positional, *zip(node.kwonlyargs, node.kw_defaults, strict=True)]
            yield from (value for parameter, value in defaults if parameter.arg == "code")


def codes_in(expression):
    match expression:
        case ast.Constant(str(text)) if re.fullmatch(CODE, text):
            return [text]
        case ast.IfExp():
            return codes_in(expression.body) + codes_in(expression.orelse)
    return []


def used_codes():
    for path in (ROOT / "addon").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            for expression in expressions_with_codes(node):
                yield from codes_in(expression)
    for path in (ROOT / "native").rglob("*.c"):  # C names its statuses in tables
        yield from re.findall(rf'\s\[MP_(?!OK\])\w+\] = "({CODE})"', path.read_text("utf-8"))


def indexed_codes():
    return re.findall(rf"(?m)^\| `({CODE})` \|", prose(ROOT / "docs/codes.md"))


def test_no_code_is_missing_from_the_index():
    assert set(used_codes()) - set(indexed_codes()) == set()


def test_the_index_has_no_stale_code():
    assert set(indexed_codes()) - set(used_codes()) == set()


def test_the_index_is_in_order_and_has_each_code_once():
    assert indexed_codes() == sorted(set(indexed_codes()))


def test_a_page_that_stands_in_for_a_meaning_names_the_code():
    rows = re.findall(rf"(?m)^\| `({CODE})` \|.*\| (\[.*)", prose(ROOT / "docs/codes.md"))
    assert rows
    for code, links in rows:
        for page in re.findall(r"\]\(([\w.-]+)", links):
            assert f"`{code}`" in prose(ROOT / "docs" / page), (code, page)
