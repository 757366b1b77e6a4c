"""Every text input as people save it: the clean file's result, or an error with the line."""

import re

import pytest

from meshport import Error, Report
from tests.text_inputs import CLEAN, result_of, saved

JSON = ("pose.json", "item.bbmodel", "model.json")
OBJ, MTL, CONFIG, JOBS = ("world.obj",), ("world.mtl",), ("config.txt",), ("jobs.toml",)


def swap(old, new):
    return lambda text: text.replace(old, new)


def encoded(encoding):
    return lambda text: text.encode(encoding)


def capital_keys(text):
    keys = r'(?m)"(?!all)\w+":|^(# )?[a-z]\w*'
    return re.sub(keys, lambda key: key[0].upper(), text)


# name: (change, {files: the words that follow the line}). The others give the clean result.
FORMS = {
    "byte-order mark": (encoded("utf-8-sig"), {}),
    "CRLF": (swap("\n", "\r\n"), {}),
    "CR": (swap("\n", "\r"), {}),
    "CR CR LF": (swap("\n", "\r\r\n"), {}),
    "padding": (swap("\n", " \t\n\n\t "), {}),
    "tabs": (lambda text: re.sub(r" (?!table)", "\t", text), {}),
    "capital keys": (capital_keys, {}),
    "no-break spaces": (swap(" ", "\u00a0"), {JSON + JOBS: "column"}),
    "narrow spaces": (swap(" ", "\u202f"), {JSON + JOBS: "column"}),
    "wide spaces": (swap(" ", "\u3000"), {JSON + JOBS: "column", OBJ: "plain spaces"}),
    "curly quotes": (
        lambda text: re.sub(r'"(.*?)"', "\u201c\\1\u201d", text),
        {JSON + JOBS: "column"},
    ),
    "exponent": (swap("0.5", "5.0E-01"), {}),
    "plus": (swap("0.5", "+0.5"), {JSON: "column"}),
    "bare point": (swap("0.5", ".5"), {JSON + JOBS: "column"}),
    "typeset minus": (
        swap("-2", "\u22122"),
        {JSON: "column", OBJ: "finite numbers", MTL: "typeset minus"},
    ),
    "decimal comma": (
        lambda text: re.sub(r"(?<=[vd=] )0\.5", "0,5", text),
        {OBJ + MTL: "decimal comma", JOBS: "column"},
    ),
    "last comma": (swap("\n}", ",\n}"), {JSON: "column"}),
    "comment": (swap("{\n", "{\n// mine\n"), {("pose.json", "item.bbmodel"): "column"}),
}


@pytest.mark.parametrize("name", CLEAN)
@pytest.mark.parametrize("form", FORMS)
def test_a_file_means_the_same_or_its_fault_is_named(tmp_path, form, name):
    change, cures = FORMS[form]
    clean = result_of(saved(tmp_path, name, CLEAN[name]))
    assert clean[0]
    assert not clean[1]
    path = saved(tmp_path, name, change(CLEAN[name]))
    cure = next((cure for names, cure in cures.items() if name in names), None)
    if cure is None:
        assert result_of(path) == clean
    else:
        with pytest.raises(Error, match=rf"{name}.* line \d+.*{cure}"):
            result_of(path)


@pytest.mark.parametrize("name", CLEAN)
@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_another_encoding_is_named(tmp_path, name, encoding):
    path, report = saved(tmp_path, name, CLEAN[name].encode(encoding)), Report()
    try:
        result_of(path, report)
    except Error as error:
        report.warn(error.code, error.message)
    assert any("UTF-8" in warning.message for warning in report.warnings)


def test_lines_are_counted_when_they_end_in_cr(tmp_path):
    with pytest.raises(Error, match="Expecting value: line 3 column 2"):
        result_of(saved(tmp_path, "pose.json", '{\r"bones":\r True}'))
