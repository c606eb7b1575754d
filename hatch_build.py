"""Byte-compile the package in an editable install, as pip does in any other.

Where Python may not write bytecode itself, as in many container images, each import of atomese
would otherwise compile all of its source again, which doubles the time of a small script.
"""

from compileall import compile_dir
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ByteCompile(BuildHookInterface):
    def initialize(self, version, build_data):
        if version == "editable":
            compile_dir(Path(self.root, "atomese"), quiet=2)
