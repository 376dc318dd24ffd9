"""A C program in simulated time: its threads, its library calls and its offloads."""
