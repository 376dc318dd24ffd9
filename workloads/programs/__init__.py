"""The bundled host programs."""
