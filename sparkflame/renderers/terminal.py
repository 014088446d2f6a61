"""Tables and summaries for a terminal."""

from __future__ import annotations

from collections.abc import Sequence

from sparkflame.analysis.diff import FunctionChange
from sparkflame.analysis.explain import Explanation
from sparkflame.analysis.top import FunctionTime, top_functions
from sparkflame.model import Profile
from sparkflame.text import printable


def amount(value: float, unit: str) -> str:
    if unit == "ms":
        return f"{value / 1000:,.2f} s"
    if unit == "bytes":
        return f"{value / 2**20:,.1f} MiB"
    return f"{value:,.3f}".rstrip("0").rstrip(".")


def table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Figures align to the right. The name comes last and is never cut, so it can be searched."""
    lines = [headings, *rows]
    widths = [max(len(line[index]) for line in lines) for index in range(len(headings) - 1)]
    return "\n".join(
        "  ".join([*map(str.rjust, line, widths), printable(line[-1])]) for line in lines
    )


def function_table(rows: Sequence[FunctionTime], unit: str) -> str:
    return table(
        ["self", "self%", "total", "total%", "function"],
        [
            [
                amount(row.self, unit),
                f"{row.self_share:.1%}",
                amount(row.total, unit),
                f"{row.total_share:.1%}",
                row.function,
            ]
            for row in rows
        ],
    )


def share_table(rows: Sequence[tuple[str, float, float]], unit: str, what: str) -> str:
    lines = [[amount(value, unit), f"{share:.1%}", name] for name, value, share in rows]
    return table(["time" if unit == "ms" else unit, "share", what], lines)


def explanation_text(profile: Profile, explanation: Explanation) -> str:
    parts = [headline(profile), repr(explanation)]
    if explanation.categories:
        parts.append(share_table(explanation.categories, profile.unit, "category"))
    return "\n\n".join(parts)


def change_table(
    before: Profile, after: Profile, rows: Sequence[FunctionChange], limit: int
) -> str:
    unit = before.unit

    def cells(change: float, share: float) -> list[str]:
        return [("-" if change < 0 else "+") + amount(abs(change), unit), f"{share:+.1%}"]

    changed = [row for row in rows if row.status != "same"]
    lines = [
        [
            *cells(row.self_change, row.self_share),
            *cells(row.total_change, row.total_share),
            row.status + ("" if row.significant else " ~"),
            row.function,
        ]
        for row in changed[: limit or None]
    ]
    count = sum(row.significant for row in rows)
    verdict = f"{count} significant change{'s' * (count > 1)}" if count else "no significant change"
    growth = f" ({after.total / before.total - 1:+.1%})" if before.total else ""
    totals = f"{amount(before.total, unit)} -> {amount(after.total, unit)}{growth}"
    return "\n".join(
        [
            f"{before.metric}: {totals}; {verdict}",
            table(["self", "self%", "total", "total%", "change", "function"], lines),
            "Percentages are of the earlier total. ~ is within sampling noise, or under 1%.",
        ]
    )


def headline(profile: Profile) -> str:
    line = f"{profile.metric}: {amount(profile.total, profile.unit)}"
    applications = len({each.get("application") for each in profile.label_sets} - {None})
    parts = [
        f"{applications} applications read" if applications > 1 else "",
        profile.coverage.summary(),
    ]
    summary = ", ".join(filter(None, parts))
    return f"{line} ({summary})" if summary else line


def describe(profile: Profile) -> str:
    lines = [f"Profile of {headline(profile)}"]
    if hottest := top_functions(profile)[:5]:
        lines.append(function_table(hottest, profile.unit))
    return "\n".join(lines + [f"note: {printable(gap)}" for gap in profile.coverage.gaps()])
