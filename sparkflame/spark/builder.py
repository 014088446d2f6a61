"""Adds the plugin to a session that has not started."""

from __future__ import annotations

import os
from typing import Any, TypeVar

from pyspark import SparkConf, SparkContext

from sparkflame.errors import first_line, warn
from sparkflame.jar import PLUGIN_CLASS, jar_path
from sparkflame.spark.arguments import appended, with_jar
from sparkflame.spark.class_path import sparks_loader
from sparkflame.spark.script import follow_lines
from sparkflame.spark.settings import PREFIX, as_text

Builder = TypeVar("Builder")


def configure(builder: Builder, **settings: object) -> Builder:
    """Makes the builder's session run the plugin. The keywords are `spark.sparkflame.*` keys.

    The user's jars and plugins are kept, whether they are set before this call or after it.
    """
    own: Any = builder
    if SparkContext._active_spark_context is not None:
        warn(
            "a Spark session is already running, and a plugin can only be added at its start;"
            " use `with sparkflame.profile(spark):`, which needs no restart"
        )
        return builder
    for key, value in as_text(settings).items():
        own.config(PREFIX + key, value)
    get_or_create = own.getOrCreate

    def with_plugin() -> Any:
        options = own._options
        if "spark.remote" in options or "SPARK_REMOTE" in os.environ:
            warn("a Spark Connect client cannot add a plugin; the server must be started with it")
        elif SparkContext._active_spark_context is None:
            _add_plugin(options)
        return get_or_create()

    own.getOrCreate = with_plugin
    return builder


def _add_plugin(options: dict[str, Any]) -> None:
    """Starts the JVM as PySpark would: only it knows every place that settings come from."""
    SparkContext._ensure_initialized(conf=SparkConf().setAll(list(options.items())))
    jvm: Any = SparkContext._jvm
    try:
        sparks_loader(SparkContext._gateway)
    except Exception as error:
        # Naming a class that Spark cannot load would kill the context.
        warn(
            f"this JVM cannot load the plugin ({first_line(error)}), so the session"
            " starts without it; `sparkflame.profile(spark)` still works"
        )
        return

    def current(key: str) -> str:
        return str(options.get(key, jvm.System.getProperty(key, "")))

    options["spark.jars"] = with_jar(current("spark.jars"), jar_path())
    options["spark.plugins"] = appended(current("spark.plugins"), PLUGIN_CLASS)
    if "false" not in (current(PREFIX + key).lower() for key in ("enabled", "python")):
        follow_lines()
