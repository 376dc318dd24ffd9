"""Runs each command line of its standard input, and answers with its status and output as JSON."""

import io
import json
import sys
from contextlib import redirect_stderr, redirect_stdout

from simphi.cli import main

if __name__ == "__main__":
    for line in sys.stdin:
        with redirect_stdout(output := io.StringIO()), redirect_stderr(output):
            try:
                main(line.split())
            except SystemExit as end:
                status = end.code
        print(json.dumps([status, output.getvalue()]), flush=True)
