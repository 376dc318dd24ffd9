"""What a program did, as plain data: all that execution hands to timing."""
