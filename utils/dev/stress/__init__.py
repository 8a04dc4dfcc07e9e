"""Checks that Hotweave keeps the behaviour of generated and real programs."""
