"""Running the web application until the user stops it."""

import errno
import ipaddress
import os
import signal
import socket
import threading
import webbrowser
from pathlib import Path

import uvicorn

from sat import progress
from sat.errors import SatError
from sat.options import Options
from sat.server.app import application
from sat.server.keys import keys_for
from sat.server.settings import check_setup
from sat.server.site import open_site


def serve(
    options: Options, folder: Path | None, host: str, port: int, upload_limit: int, browser: bool
) -> None:
    check_setup(options)
    with _listen(host, port) as listener, open_site(folder, options, upload_limit) as site:
        address, port = listener.getsockname()[:2]
        is_open = not ipaddress.ip_address(address).is_loopback
        keys = keys_for(site.library.folder)
        config = uvicorn.Config(
            application(site, keys, any_host=is_open),
            log_level="warning",
            lifespan="off",
            proxy_headers=False,
            ws="none",
            timeout_graceful_shutdown=2,
        )
        url = f"http://{_as_host(address)}:{port}/"
        progress.notice(f"Serving at {url}?token={keys.token} until Ctrl-C.")
        progress.notice(f"Recordings and transcripts are kept in {site.library.folder}")
        if is_open:
            progress.notice("Other machines can connect, given the key. Nothing is encrypted.")
        if browser:
            first = f"{url}?ticket={keys.ticket()}"
            threading.Thread(target=webbrowser.open, args=[first], daemon=True).start()
        _stop_with_terminal()
        uvicorn.Server(config).run([listener])


def _stop_with_terminal() -> None:
    """Closing the terminal stops the server as Ctrl-C does, and so is not taken for a crash."""
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, lambda number, frame: signal.raise_signal(signal.SIGTERM))


def _listen(host: str, port: int) -> socket.socket:
    host = host.strip("[]")
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, TypeError) as error:
        if isinstance(error, OSError) and error.errno in (errno.EADDRINUSE, errno.EACCES):
            cause = os.strerror(error.errno)
            raise SatError(f"port {port}: {cause}; choose another with --port") from error
        raise SatError(f"--host {host}: not an address of this machine") from error


def _as_host(address: str) -> str:
    """As a browser on this machine reaches it."""
    address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    return f"[{address}]" if ":" in address else address
