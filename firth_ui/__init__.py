"""What the pages and the `firth` command share: charts, widgets, wording and reports."""
