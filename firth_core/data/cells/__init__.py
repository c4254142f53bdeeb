"""What the cells of one column mean. Both reading a file and building a model rely on these rules."""
