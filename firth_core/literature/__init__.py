"""The figures printed in the two papers, and the same figures computed afresh."""
