"""Runs C given as text, in simphi and as gcc builds it."""

import shutil
import textwrap

import pytest

from compiled_programs import line_with, real_output, run_source

HEADERS = "".join(
    f"#include <{name}.h>\n" for name in ("stdio", "stdlib", "string", "math", "omp", "offload")
)
needs_gcc = pytest.mark.skipif(not shutil.which("gcc"), reason="gcc is the reference")


def source(text):
    """Statements get a `main` around them. What precedes a line `---` stays outside it."""
    text = textwrap.dedent(text).strip("\n")
    if "main(" in text:
        return f"{HEADERS}{text}\n"
    outside, _, inside = text.rpartition("---")
    return f"{HEADERS}{outside}int main(void) {{\n{inside}\nreturn 0;\n}}\n"


def run_c(folder, text, name="lab.c", **settings):
    return run_source(folder / name, source(text), **settings)


def marked_line(text):
    """The number of the line that ends in `// here`."""
    return line_with("// here", source(text))


def gcc_output(path, folder):
    if str(path).endswith(".cpp"):
        return real_output("g++", ["-fwrapv", "-std=gnu++14", "-lm"], path, folder)
    return real_output("gcc", ["-fwrapv", "-fpermissive", "-lm"], path, folder)


def faults_by_line(result):
    return [(d.id, d.position.line) for d in result.diagnostics if d.severity != "note"]
