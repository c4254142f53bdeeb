"""Altair charts. Each is built once on named data, so that an edit changes only the data."""
