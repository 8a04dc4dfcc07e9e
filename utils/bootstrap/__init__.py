"""Builds a clang that Hotweave lays out; docs/bootstrap.md describes it."""
