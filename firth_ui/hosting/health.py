"""The container's health check: exits with 0 when the app on PORT answers."""

import os
from http.client import HTTPConnection
from posixpath import join

if __name__ == "__main__":
    connection = HTTPConnection("127.0.0.1", int(os.environ["PORT"]), timeout=8)
    connection.request(
        "GET", join("/", os.environ.get("STREAMLIT_SERVER_BASE_URL_PATH", ""), "_stcore/health")
    )
    raise SystemExit(connection.getresponse().status != 200)
