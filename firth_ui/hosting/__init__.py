"""What it takes to serve the pages to many visitors, privately."""
