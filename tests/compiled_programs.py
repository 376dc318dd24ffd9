"""What the tests of C and of Fortran share: running a source in simphi, and as GCC builds it."""

import subprocess

import simphi


def run_source(path, source, **settings):
    path.write_text(source)
    return simphi.run({"workload": str(path), "machine": "knc-7120p", "threads": 4} | settings)


def line_with(mark, source):
    return next(k for k, line in enumerate(source.splitlines(), 1) if mark in line)


def real_output(compiler, options, path, folder):
    """What the program prints on four threads, if it is built without optimization."""
    common = ["-w", "-O0", "-fopenmp", "-ffp-contract=off"]
    subprocess.run([compiler, *common, path, *options, "-o", "built"], cwd=folder, check=True)
    ran = subprocess.run(
        [folder / "built"],
        env={"OMP_NUM_THREADS": "4"},
        cwd=folder,
        capture_output=True,
        check=True,
    )
    return ran.stdout.decode()
