"""OpenBLAS or Reference BLAS, also with prefixed symbols or 64-bit integers."""

import ctypes
import re
from pathlib import Path
from typing import Any

from blaslint import libraries
from blaslint.catalog.model import Routine
from blaslint.confirm.backend import About, Backend, Skipped, exported
from blaslint.libraries import Missing


class Host(Backend):
    can_fork = True

    def __init__(self, target: str, path: str | None) -> None:
        super().__init__()
        self._library = library = libraries.load(target, path)
        spellings = ((prefix, suffix) for prefix in ("", "scipy_") for suffix in ("", "64_"))
        found = next((each for each in spellings if hasattr(library, "{}sgemm_{}".format(*each))), None)
        if not found:
            raise Missing(f"{path} is not a BLAS library: it has no sgemm_")
        self._prefix, self._suffix = found
        configuration = getattr(library, f"{self._prefix}openblas_get_config{self._suffix}", None)
        if bool(configuration) != (target == "openblas"):
            raise Missing(f"{path} is {'' if configuration else 'not '}OpenBLAS, but the target is {target}")
        if configuration:
            configuration.restype = ctypes.c_char_p
            words = configuration().decode().split()
            name = " ".join(words[:2])
        else:
            file = Path(libraries.file_of(library, f"{self._prefix}sgemm_{self._suffix}")).name
            version = re.search(r"\d+\.\d+[.\d]*$", file)
            name, words = (
                f"Reference BLAS {version[0] if version else 'of unknown version'}",
                ["USE64BITINT"] * ("64" in file),
            )
        self._integer = "int64" if self._suffix or "USE64BITINT" in words else "int32"
        self.about = About(target, name)

    def function(self, routine: Routine) -> Any:
        name = routine.symbol.removesuffix("64_")
        if name != routine.symbol and self._integer != "int64":
            raise Skipped(f"{self.about.library} was built with 32-bit integers")
        return exported(self._library, f"{self._prefix}{name}{self._suffix}", self.about)

    def integer_type(self, routine: Routine) -> str:
        return self._integer
