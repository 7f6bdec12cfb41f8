"""Build, grade, publish, benchmark, and the command line."""
