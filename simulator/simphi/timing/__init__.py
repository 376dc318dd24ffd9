"""How long counted work takes on a machine."""
