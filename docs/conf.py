"""Sphinx's settings. Build the site with `sphinx-build -W docs site`."""

from importlib.metadata import version as installed_version

project = "atomese"
release = installed_version("atomese")
extensions = [
    "myst_parser",
    "numpydoc",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx_click",
]
html_theme = "furo"
html_show_copyright = False

default_role = "py:obj"
myst_heading_anchors = 4  # So that a link to a heading is written as it is on GitHub.
autodoc_default_options = {"members": True, "member-order": "bysource"}
autodoc_typehints = "none"  # The docstrings give the types.
numpydoc_show_class_members = False
