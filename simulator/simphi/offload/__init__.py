"""The offload runtime: cards, their memory and the link."""
