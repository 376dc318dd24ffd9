"""The bundled machines."""
