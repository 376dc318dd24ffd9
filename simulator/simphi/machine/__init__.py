"""Machines as data, and where their threads and iterations go."""
