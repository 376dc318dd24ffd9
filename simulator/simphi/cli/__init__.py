"""The simphi command."""

from simphi.cli.commands import main

__all__ = ["main"]
