"""Runs C given as text, in simphi and as gcc builds it."""

import shutil
import subprocess
import textwrap

import pytest

import simphi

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
    (folder / name).write_text(source(text))
    defaults = {"workload": str(folder / name), "machine": "knc-7120p", "threads": 4}
    return simphi.run(defaults | settings)


def marked_line(text):
    """The number of the line that ends in `// here`."""
    return next(k for k, line in enumerate(source(text).splitlines(), 1) if "// here" in line)


def gcc_output(path, folder):
    options = ["-w", "-O0", "-fopenmp", "-fwrapv", "-ffp-contract=off"]
    compiler = "g++" if str(path).endswith(".cpp") else "gcc"
    options.append("-std=gnu++14" if compiler == "g++" else "-fpermissive")
    subprocess.run([compiler, *options, path, "-o", folder / "built", "-lm"], check=True)
    ran = subprocess.run(
        [folder / "built"],
        env={"OMP_NUM_THREADS": "4"},
        cwd=folder,
        capture_output=True,
        check=True,
    )
    return ran.stdout.decode()


def faults_by_line(result):
    return [(d.id, d.position.line) for d in result.diagnostics if d.severity != "note"]
