"""The two build steps that pyproject.toml cannot state."""

import os
import re
import sys
from distutils.command.install_data import install_data
from pathlib import Path
from typing import Any

from Cython.Build import cythonize
from docutils.core import publish_string
from setuptools.command.build_ext import build_ext


class BuildKernels(build_ext):
    """Compile the Cython kernels side by side."""

    def build_extensions(self) -> None:
        self.parallel = os.cpu_count()
        for extension in self.extensions:
            # Cython is not thread-safe, so only the C compiler may run in parallel.
            (translated,) = cythonize([extension], quiet=True)  # type: ignore[no-untyped-call]
            extension.sources = translated.sources
            # No fused multiply-add, so that every processor rounds a score the same way.
            extension.extra_compile_args = ["-O3", "-g0", "-ffp-contract=off"]
        super().build_extensions()


def write_page(source: Path, folder: Path) -> Path:
    """Turn a reStructuredText manual page into roff."""
    roff = publish_string(
        source.read_text("utf-8"),
        source_path=str(source),
        writer="manpage",
        # Highlighting needs Pygments, which the build does not install.
        settings_overrides={"halt_level": 2, "syntax_highlight": "none"},
    )
    folder.mkdir(parents=True, exist_ok=True)
    page = folder / source.stem
    # docutils makes every cell a text block, which tbl wraps at a few characters.
    page.write_bytes(re.sub(rb"T\{\n(?:(?!T\})([^\n]*)\n)?T\}", rb"\1", roff))
    return page


class InstallManual(install_data):
    def copy_file(self, infile: Any, outfile: Any, *args: Any, **kwargs: Any) -> Any:
        return str(write_page(Path(infile), Path(outfile))), True


if __name__ == "__main__":  # an editable install leaves data files out, so `make setup` runs this
    for source in Path("man").glob("*.rst"):
        write_page(source, Path(sys.prefix, "share/man", f"man{source.stem[-1]}"))
