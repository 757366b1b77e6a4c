"""Runs one benchmark module in a folder, and appends each result to a file as a line of JSON."""

import importlib
import json
import sys
from pathlib import Path


def main(module, folder, path):
    with Path(path).open("w", buffering=1) as file:
        for result in importlib.import_module(module).run(Path(folder)):
            print(json.dumps(result._replace(met=bool(result.met))), file=file)


if __name__ == "__main__":
    main(*sys.argv[1:])
