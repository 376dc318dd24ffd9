"""Prints pip's pins for the lowest versions that pyproject.toml allows.

They are those of the extras that are named or, if none is, of the plain install.
"""

import re
import sys
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))[
    "project"
]
extras = [line for name in sys.argv[1:] for line in project["optional-dependencies"][name]]
for requirement in extras or project["dependencies"]:
    if ";" not in requirement:  # one with a marker only caps another
        floor = re.match(r"([^<>=]+)>=([\d.]+)", requirement)
        print("==".join(floor.groups()) if floor else sys.exit(f"{requirement} has no floor."))
