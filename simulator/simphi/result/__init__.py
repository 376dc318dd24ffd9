"""What a run found, and how that is worked out from the timer's accounts."""
