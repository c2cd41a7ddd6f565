"""What `rewrite`, `detect` and `serve` say of a text: its record in JSON, and its cells in a table."""
