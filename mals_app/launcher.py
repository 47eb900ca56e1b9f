"""The `mals-explorer` command."""

import argparse
import os
from importlib.util import find_spec
from pathlib import Path

from mals_core import InputError, __version__

from . import offered
from .work import DASK_VARIABLE, MEMORY_VARIABLE, METHODS_VARIABLE

LOOPBACK, EVERYWHERE = ("127.0.0.1", "localhost"), ("0.0.0.0", "::")


def entry_script() -> Path:
    """Inside the package once it is installed, and beside it in a checkout."""
    package = Path(__file__).parent
    installed = package / "site" / "app.py"
    return installed if installed.exists() else package.parent / "app.py"


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="mals-explorer", description="See, teach and tune CP decomposition in the browser."
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    parser.add_argument("--port", type=int, help="the port to listen on (default: 8501)")
    parser.add_argument(
        "--host",
        default=LOOPBACK[0],
        help="the address to listen on; 0.0.0.0 lets in everyone who can reach this machine, "
        "with no login (default: this machine only)",
    )
    parser.add_argument("--dask", metavar="ADDRESS", help="run Tune and Arena on a Dask scheduler")
    parser.add_argument(
        "--methods", metavar="FILE", type=Path, help="offer the plain methods of this Python file"
    )
    parser.add_argument(
        "--memory",
        metavar="GB",
        type=float,
        help="the most for all uploads and runs together (default: half of the machine's)",
    )
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    arguments = parser.parse_args()

    flags = [f"--server.address={arguments.host}"]
    if arguments.host not in LOOPBACK:
        flags.append("--server.allowedHosts=*")  # visitors know this machine by any of its names
    if arguments.host not in (*LOOPBACK, *EVERYWHERE):  # localhost would not answer
        flags.append(f"--browser.serverAddress={arguments.host}")
    if arguments.port is not None:
        if not 0 < arguments.port < 2**16:
            parser.error("--port must be between 1 and 65535")
        flags.append(f"--server.port={arguments.port}")
    if arguments.no_browser:
        flags.append("--server.headless=true")
    if arguments.dask:
        if not find_spec("distributed"):
            parser.error('--dask needs the "dask" extra: pip install distributed')
        os.environ[DASK_VARIABLE] = arguments.dask
    if arguments.memory is not None:
        if not 0 < arguments.memory < 10**6:
            parser.error("--memory must be a positive number of gigabytes")
        os.environ[MEMORY_VARIABLE] = str(arguments.memory)
    if arguments.methods:
        os.environ[METHODS_VARIABLE] = str(arguments.methods.resolve())
        try:
            offered.kinds()
        except (InputError, OSError) as error:
            parser.error(f"--methods: {error}")

    from streamlit.web import cli

    cli.main(["run", str(entry_script()), *flags], prog_name="streamlit")


if __name__ == "__main__":
    main()
