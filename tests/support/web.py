"""What stands around Spark's pages: a login filter, a proxy, and a History Server."""

import os
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.error import HTTPError, URLError
from urllib.request import build_opener

from sparkflame.jar import jar_path
from support.cluster import SPARK_4, cluster_environment, free_port
from support.java import compile_jar

PREFIX = "/gateway/spark"


def get(url, user=None):
    opener = build_opener()
    opener.addheaders = [("X-User", user)] if user else []
    try:
        with opener.open(url) as response:
            return response.status, response.read()
    except HTTPError as error:
        return error.code, error.read()


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(URLError, ConnectionError):
            if result := condition():
                return result
        time.sleep(0.2)
    raise TimeoutError(condition)


def login_filter(home):
    api = "jakarta.servlet" if SPARK_4 else "javax.servlet"
    return compile_jar("filter", home, edit=lambda text: text.replace("jakarta.servlet", api))


class _Proxy(BaseHTTPRequestHandler):
    """Serves Spark under a prefix, to the user whom a cookie names."""

    def do_GET(self):
        user = self.headers.get("Cookie", "").partition("user=")[2].partition(";")[0]
        if not user or not self.path.startswith(PREFIX):
            return self.answer(200, [("Content-Type", "text/html")], b"<p>Log in</p>")
        spark = HTTPConnection(self.server.spark)
        headers = {"X-User": user, "X-Forwarded-Context": PREFIX}
        spark.request("GET", self.path.removeprefix(PREFIX), headers=headers)
        reply = spark.getresponse()
        return self.answer(reply.status, reply.getheaders(), reply.read())

    def answer(self, status, headers, body):
        self.send_response_only(status)
        for name, value in headers:
            if name.lower() != "transfer-encoding":
                self.send_header(name, value.replace(f"http://{self.server.spark}", PREFIX))
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(body)


@contextmanager
def proxy_to(url):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Proxy) as server:
        server.spark = url.removeprefix("http://")
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}{PREFIX}"
        server.shutdown()


@contextmanager
def history_server(home, events):
    home.mkdir(exist_ok=True)
    port = free_port()
    settings = {
        "spark.history.fs.logDirectory": events,
        "spark.history.fs.update.interval": "1s",
        "spark.history.ui.port": port,
        "spark.history.ui.acls.enable": "true",
        "spark.ui.filters": "filter.NamedUser",
    }
    (home / "conf").write_text("".join(f"{key} {value}\n" for key, value in settings.items()))
    environment = cluster_environment(home)
    environment["SPARK_DAEMON_CLASSPATH"] = f"{jar_path()}{os.pathsep}{login_filter(home)}"
    environment["SPARK_DAEMON_MEMORY"] = "256m"
    environment["TZ"] = "Asia/Kolkata"
    command = [f"{environment['SPARK_HOME']}/bin/spark-class"]
    command += ["org.apache.spark.deploy.history.HistoryServer", "--properties-file", home / "conf"]
    with (
        (home / "history.log").open("w") as log,
        subprocess.Popen(command, env=environment, stdout=log, stderr=log) as server,
    ):
        try:
            url = f"http://127.0.0.1:{port}"
            wait_until(lambda: get(f"{url}/api/v1/version")[0] == 200)
            yield url
        finally:
            server.terminate()
