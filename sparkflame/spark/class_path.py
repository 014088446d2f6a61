"""Gets the jar into a JVM that is already running."""

from __future__ import annotations

from functools import cache
from typing import Any

from py4j.protocol import Py4JError

from sparkflame.jar import PLUGIN_CLASS, jar_path


def _jar_url(gateway: Any) -> Any:
    return gateway.jvm.java.io.File(str(jar_path())).toURI().toURL()


def sparks_loader(gateway: Any) -> Any:
    """The loader of Spark's plugins, with the jar in it. Raises if it takes no more jars."""
    loader = gateway.jvm.Thread.currentThread().getContextClassLoader()
    if loader.getResource(PLUGIN_CLASS.replace(".", "/") + ".class") is None:
        loader.addURL(_jar_url(gateway))
    loader.loadClass(PLUGIN_CLASS)
    return loader


@cache
def any_loader(gateway: Any) -> Any:
    """Spark's if possible: py4j confuses two classes of one name, and a plugin may follow."""
    try:
        return sparks_loader(gateway)
    except Py4JError:
        urls = gateway.new_array(gateway.jvm.java.net.URL, 1)
        urls[0] = _jar_url(gateway)
        parent = gateway.jvm.Thread.currentThread().getContextClassLoader()
        return gateway.jvm.java.net.URLClassLoader(urls, parent)
