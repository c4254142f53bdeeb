"""The 2×2 table: its Firth fit and the methods that it is compared with."""
