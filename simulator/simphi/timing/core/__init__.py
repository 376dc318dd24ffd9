"""The cores: what each thread asks of one, and how threads share them in simulated time."""
