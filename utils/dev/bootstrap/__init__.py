"""Builds a clang that Hotweave lays out; docs/tasks/bootstrap.md describes it."""
