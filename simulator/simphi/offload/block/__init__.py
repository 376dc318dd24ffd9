"""A scenario's `offload:` block: a kernel cut into chunks and streamed through the cards."""
