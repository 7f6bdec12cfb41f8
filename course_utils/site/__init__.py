"""`course site`: the course as static pages, which run and check code in the reader's browser."""
