"""What the vectorizer finds out about a loop: its addresses, dependences and scalars."""
