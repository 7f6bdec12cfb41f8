"""The experiments of unit 3: what is trained, what is measured, and the stored results."""
