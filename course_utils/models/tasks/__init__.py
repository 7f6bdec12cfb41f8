"""A task is data plus a way to judge an output. Each has a file of its own."""
