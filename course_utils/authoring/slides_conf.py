"""Sphinx's configuration for the slides. sphinx-revealjs brings its own copy of reveal.js."""

project = "Teacher forcing"
extensions = ["myst_parser", "sphinx_revealjs"]
revealjs_style_theme = "white"
revealjs_static_path = ["static"]
revealjs_css_files = ["slides.css"]
revealjs_script_conf = {
    "width": 1280,
    "height": 720,
    "hash": True,
    "slideNumber": True,
    "transition": "none",
    "pdfMaxPagesPerSlide": 1,
}
revealjs_script_plugins = [{"name": "RevealNotes", "src": "revealjs/plugin/notes/notes.js"}]
