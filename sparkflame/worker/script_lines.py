"""Tells the driver's JVM which line of the script it is working for; see `ScriptLines.java`.

It looks at py4j's calls before they are sent and at their results, so it is never on the stack
while Spark works: call sites and tracebacks stay as they are.
"""

from __future__ import annotations

import sys
import threading
import time
from traceback import walk_tb
from types import FrameType
from typing import Any, Callable

from .channel import Channel
from .frames import is_users, name_of, source_of
from .lineage import MAX_DEPTH, Call, Line, steps_of
from .patches import Patches

_PROPERTY = "sparkflame.lines"
_MADE_BY = "_sparkflame_call"
_MAX_VIEWS = 200
_MAX_ARGUMENTS = 5000

# Five in six of Spark 4's calls for a Column are these, which make nothing and take no time.
_BOOKKEEPING = frozenset(("getActiveSession", "isDefined", "get", "set", "clear"))

# A SQL function has the same name as each of these methods of a DataFrame.
_METHOD_NAMES = {"coalesce": "coalesceRows", "filter": "filterRows", "count": "countRows"}

_ACTIONS = frozenset(
    [
        "collectToPython",
        "collectAsArrowToPython",
        "tailToPython",
        "toPythonIterator",
        "javaToPython",
        "countRows",
        "showString",
        "htmlString",
        "getRowsToPython",
        "isEmpty",
        "checkpoint",
        "localCheckpoint",
        "sql",
        "approxQuantile",
        "save",
        "saveAsTable",
        "insertInto",
        "parquet",
        "orc",
        "csv",
        "json",
        "text",
        "jdbc",
        "start",
        "toTable",
        "append",
        "create",
        "replace",
        "createOrReplace",
        "overwrite",
        "overwritePartitions",
    ]
)


def _is_the_jobs(error: BaseException) -> bool:
    """The job's own signal handlers may raise from within our code, and must get through."""
    return any(is_users(frame.f_code.co_filename) for frame, _ in walk_tb(error.__traceback__))


class _Thread(threading.local):
    context: object = None
    """The context that knows of this thread."""
    jvm_thread = 0
    place: object = None
    line: Line | None = None
    call: Call | None = None
    """The call whose result is awaited."""


class _Lines:
    def __init__(self) -> None:
        from py4j.java_gateway import JavaMember, JavaObject
        from pyspark import SparkContext

        self.users = 0
        self.patches = Patches()
        self._contexts: Any = SparkContext
        self._java_object = JavaObject
        self._thread = _Thread()
        self._views: dict[str, Call] = {}
        self._channel: Channel | None = None
        self._is_broken = False
        self.patches.wrap(JavaMember, "_build_args", self._before_call)
        self.patches.wrap(JavaObject, "__init__", self._on_result)

    def _before_call(self, original: Callable[..., Any], member: Any, *arguments: Any) -> Any:
        # Lists are turned into Java's here, by calls of their own.
        built = original(member, *arguments)
        try:
            if member.name in _BOOKKEEPING:
                self._thread.call = None
            elif not self._is_broken:
                self._note(member, arguments, sys._getframe(2))
        except Exception as error:
            if _is_the_jobs(error):
                raise
            self._is_broken = True
        return built

    def _on_result(
        self, original: Callable[..., None], result: Any, *rest: Any, **more: Any
    ) -> None:
        original(result, *rest, **more)
        result.__dict__[_MADE_BY], self._thread.call = self._thread.call, None

    def _note(self, member: Any, arguments: tuple[Any, ...], frame: FrameType | None) -> None:
        thread = self._thread
        context = self._contexts._active_spark_context
        if id(context) != thread.context and not self._introduce(context):
            return
        while frame and not is_users(frame.f_code.co_filename):
            frame = frame.f_back
        caller = frame and frame.f_back
        place = frame and (frame.f_code, frame.f_lineno, caller and caller.f_lasti)
        if place != thread.place:
            thread.place = place
            self._enter_line(frame)
        is_method = isinstance(member.container, self._java_object)
        name = _METHOD_NAMES.get(member.name, member.name) if is_method else member.name
        call = thread.call = self._call(name, member.container, arguments)
        if name.endswith("TempView") and call.texts:
            self._views[call.texts[0].lower()] = call
            for oldest in list(self._views)[:-_MAX_VIEWS]:
                self._views.pop(oldest, None)
        elif name == "setLocalProperties":
            # An inheritable thread is about to take its parent's properties.
            thread.context = None
        # With no path, `json` is how PySpark reads a schema.
        elif is_method and name in _ACTIONS and (arguments or name != "json"):
            self._send("steps", *steps_of(call))

    def _introduce(self, context: Any) -> bool:
        """Jobs carry the JVM thread's id from here on, which is what ties a query to its line."""
        thread = self._thread
        folder = getattr(context, "_temp_dir", None)
        if folder is None or context._jsc is None or thread.context == "introducing":
            return False
        thread.context, thread.place = "introducing", None
        try:
            self._channel = Channel(folder)
            thread.jvm_thread = context._jvm.java.lang.Thread.currentThread().getId()
            context._jvm.java.lang.System.setProperty(_PROPERTY, folder)
            context._jsc.setLocalProperty(_PROPERTY, str(thread.jvm_thread))
        except BaseException as error:
            thread.context = None
            if _is_the_jobs(error) or not isinstance(error, Exception):
                raise
            # The JVM is gone, which the job's own call is about to find out.
            return False
        thread.context = id(context)
        return True

    def _enter_line(self, frame: FrameType | None) -> None:
        if frame is None:
            self._thread.line = None
            self._send("line", "")
            return
        path, number = frame.f_code.co_filename, frame.f_lineno or 0
        line = self._thread.line = Line(source_of(path, number), path, number)
        names = [f"[line {number}]"]
        while frame and len(names) < 50:
            if is_users(frame.f_code.co_filename):
                names.append(name_of(frame.f_code))
            frame = frame.f_back
        self._send("line", line.source, *reversed(names))

    def _call(self, name: str, target: Any, arguments: tuple[Any, ...]) -> Call:
        texts: list[str] = []
        inputs: list[Call] = []
        for given in (target, *arguments):
            for each in given[:_MAX_ARGUMENTS] if type(given) in (list, tuple) else (given,):
                if type(each) is str:
                    texts.append(each)
                elif isinstance(each, self._java_object) and each.__dict__.get(_MADE_BY):
                    inputs.append(each.__dict__[_MADE_BY])
        if name in ("sql", "table") and texts:
            text = texts[0].lower()
            inputs += [view for key, view in list(self._views.items()) if key in text]
        depth = 1 + max([each.depth for each in inputs], default=0)
        if depth > MAX_DEPTH:
            # A loop that builds on its last result would otherwise keep every turn.
            inputs, depth = [], 0
        return Call(name, tuple(texts), self._thread.line, tuple(inputs), depth)

    def _send(self, kind: str, *fields: str) -> None:
        if self._channel:
            head = f"{kind} {self._thread.jvm_thread} {time.time() * 1000:.0f}"
            self._channel.send_fields([head, *fields])

    def stop(self) -> None:
        self.patches.undo()
        self._is_broken = True
        self._send("stop")


_running: list[_Lines] = []


def follow() -> Callable[[], None]:
    """Follows the script's lines until the function that it returns is called."""
    try:
        if not _running:
            _running.append(_Lines())
    except (ImportError, AttributeError):
        return lambda: None
    lines = _running[0]
    lines.users += 1
    once = [lines]

    def stop_following() -> None:
        while once:
            once.pop().users -= 1
            if not lines.users:
                _running.pop().stop()

    return stop_following
