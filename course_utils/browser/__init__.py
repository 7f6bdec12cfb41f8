"""The Python side of the site. It runs in the reader's browser, under Pyodide."""
