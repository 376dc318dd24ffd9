"""Presents results as text, JSON, CSV, figures and web pages."""
