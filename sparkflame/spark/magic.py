"""The `%%sparkflame` cell magic."""

from __future__ import annotations

import ast
from typing import Any

from IPython.core.error import UsageError
from IPython.core.magic_arguments import argument, magic_arguments, parse_argstring
from IPython.display import display

from sparkflame.errors import SparkflameError
from sparkflame.spark.recording import profile


def register(shell: Any) -> None:
    @magic_arguments(name="sparkflame")
    @argument("variable", nargs="?", help="Keep the profile in this variable.")
    @argument("-o", "--output", help="Also write the profile's folder there.")
    def sparkflame(line: str, cell: str) -> Any:
        """Profiles the cell on the active Spark session, and shows the profile."""
        options = parse_argstring(sparkflame, line)
        try:
            recording = profile(output=options.output and options.output.strip("'\"")).start()
        except SparkflameError as error:
            raise UsageError(str(error)) from None
        try:
            with recording:
                return _run(shell, cell)
        finally:
            if options.variable:
                shell.user_ns[options.variable] = recording.profile
            display(recording.profile)

    shell.register_magic_function(sparkflame, "cell")


def _run(shell: Any, cell: str) -> Any:
    """Runs it as a cell, so that an exception and the last expression's value are the cell's."""
    source = shell.transform_cell(cell)
    name = shell.compile.cache(source, raw_code=cell)
    module = shell.transform_ast(ast.parse(source, name))
    last = module.body.pop() if module.body and isinstance(module.body[-1], ast.Expr) else None
    exec(compile(module, name, "exec", dont_inherit=True), shell.user_ns)
    if last is None:
        return None
    return eval(compile(ast.Expression(last.value), name, "eval", dont_inherit=True), shell.user_ns)
