"""`python -m simphi`."""

from simphi.cli import main

main()
