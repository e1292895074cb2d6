"""The files in a folder, as its owner sees them."""

from pathlib import Path


def visible(folder: Path) -> list[Path]:
    """A folder's entries, without what file managers and archivers leave there."""
    litter = ("thumbs.db", "desktop.ini", "__macosx")
    return sorted(
        path
        for path in folder.iterdir()
        if not path.name.startswith(".") and path.name.lower() not in litter
    )


def files_under(folder: Path, above: frozenset[Path] = frozenset()) -> list[Path]:
    """Links are followed, except back to a folder above. A broken one is listed, to be reported."""
    files, above = [], above | {folder.resolve()}
    for path in visible(folder):
        if path.is_dir():
            files += files_under(path, above) if path.resolve() not in above else []
        elif path.is_file() or not path.exists():
            files.append(path)
    return files
