"""The front ends, which translate each source language to the one IR."""
