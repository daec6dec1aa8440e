"""Running the web application on the loopback address until the user stops it."""

import os
import socket
import threading
import webbrowser
from pathlib import Path
from tempfile import TemporaryDirectory

import uvicorn

from sat import progress
from sat.errors import SatError
from sat.options import Options
from sat.server.app import application

ADDRESS = "127.0.0.1"


def serve(options: Options, port: int, upload_limit: int, browser: bool) -> None:
    try:
        listener = socket.create_server((ADDRESS, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise SatError(f"port {port}: {cause}; choose another with --port") from error
    with listener, TemporaryDirectory(prefix="sat-serve-", ignore_cleanup_errors=True) as folder:
        config = uvicorn.Config(
            application(options, Path(folder), upload_limit),
            log_level="warning",
            lifespan="off",
            proxy_headers=False,
            ws="none",
            timeout_graceful_shutdown=2,
        )
        url = f"http://{ADDRESS}:{listener.getsockname()[1]}/"
        progress.notice(f"Serving at {url} until Ctrl-C.")
        if browser:
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        uvicorn.Server(config).run([listener])
