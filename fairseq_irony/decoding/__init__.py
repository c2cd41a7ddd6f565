"""Texts in, rewrites out: windows, search and its constraints."""
