"""radioseg keygen"""

from pathlib import Path
from typing import Annotated

from typer import Argument

from radioseg_stream.transport.security import write_keys


def keygen(name: Annotated[Path, Argument(help="Writes NAME.key and NAME.key_secret.")]) -> None:
    public, secret = write_keys(name)
    print(f"Hand out {public}. Keep {secret} to yourself.")
