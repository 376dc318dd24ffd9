"""Finds the files on the disk that a scenario needs, by following what looks like a file's name."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from simphi.lab.files import MOST_BYTES
from simphi.scenario.workload_files import split_spec
from simphi.sweeps.bundle import mentioned, texts_in


def neighbours(folder: Path, data: dict[str, Any], contents: Mapping[str, bytes]) -> list[str]:
    """Their paths from `folder`. `contents` stand in for the disk's, and are not among them."""
    texts = list(texts_in(data))
    includes = ["", *(x for text in texts for x in re.findall(r"(?<!\S)-I\s*(\S+)", text))]
    waiting, seen, found = [*contents, *(split_spec(text)[0] for text in texts)], set(), []
    for name in map(os.path.normpath, waiting):  # which grows
        if name in seen or os.path.isabs(name):
            continue
        seen.add(name)
        content = contents.get(name, b"")
        if name not in contents and os.path.isfile(path := folder / name):
            with suppress(OSError), open(path, "rb") as stream:
                content = stream.read(MOST_BYTES)
                found.append(name)
        for other in mentioned(Path(name), content) if content else ():
            waiting += (os.path.join(near, other) for near in (os.path.dirname(name), *includes))
    return found
