"""The simphi command."""
