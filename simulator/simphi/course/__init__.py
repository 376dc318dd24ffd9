"""Exercises, and the grading of students' work on them."""
