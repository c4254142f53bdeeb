"""From the bytes of a file to typed columns: `table` picks a reader, and `layout` finds the data."""
