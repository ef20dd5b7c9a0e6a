"""The one failure that users are expected to meet."""

from pathlib import PurePath


class InputError(Exception):
    """Something that the user can mend. Any other exception is a bug in Facetry."""

    def __init__(self, cause: str, *, file: PurePath | str | None = None, mend: str = "") -> None:
        super().__init__(cause)
        self.cause = cause
        self.file = file
        self.mend = mend

    def __str__(self) -> str:
        return self.describe()

    def describe(self, *roots: PurePath) -> str:
        """Name the file (relative to the root that it lies below), the cause and the mend."""
        file = self.file
        for root in roots:
            if isinstance(file, PurePath) and file.is_relative_to(root):
                file = None if file == root else file.relative_to(root).as_posix()
        sentences = f"{self.cause} {self.mend}".strip()
        return f"{file}: {sentences}" if file else sentences
