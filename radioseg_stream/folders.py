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


def files_under(folder: Path) -> list[Path]:
    """Links to folders are not followed, so a loop of them is harmless."""
    files = []
    for path in visible(folder):
        if path.is_file():
            files.append(path)
        elif path.is_dir() and not path.is_symlink():
            files += files_under(path)
    return files
