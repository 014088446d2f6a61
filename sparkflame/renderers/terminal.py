"""Tables and summaries for a terminal."""

from __future__ import annotations

from collections.abc import Sequence

from sparkflame.analysis.diff import FunctionChange, is_judged
from sparkflame.analysis.explain import Explanation
from sparkflame.analysis.top import FunctionTime, top_functions
from sparkflame.analysis.uncertainty import UNSAMPLED, about_metric, sample_count
from sparkflame.model import Profile
from sparkflame.shared_rules import SHARED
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


def _rests_on_few(samples: int | None, unit: str) -> bool:
    # Bare counts speak for themselves.
    return samples is not None and unit != "samples" and samples < int(SHARED["few_samples"])


def function_table(rows: Sequence[FunctionTime], unit: str) -> str:
    is_counted = unit != "samples" and any(row.total_samples is not None for row in rows)

    def cells(row: FunctionTime, value: float, share: float, samples: int | None) -> list[str]:
        is_rough = value and row.function != UNSAMPLED and _rests_on_few(samples, unit)
        figures = [("~" if is_rough else "") + amount(value, unit), f"{share:.1%}"]
        return [*figures, f"{samples:,}"] if is_counted else figures

    counts = ["samples"] if is_counted else []
    has_lines = any(row.source for row in rows)
    has_native = any(row.native_share is not None for row in rows)
    return table(
        [
            "self",
            "self%",
            *counts,
            "total",
            "total%",
            *counts,
            *["hottest line"] * has_lines,
            *["native"] * has_native,
            "function",
        ],
        [
            [
                *cells(row, row.self, row.self_share, row.self_samples),
                *cells(row, row.total, row.total_share, row.total_samples),
                *[printable(row.source or "-")] * has_lines,
                *["-" if row.native_share is None else f"{row.native_share:.0%}"] * has_native,
                row.function,
            ]
            for row in rows
        ],
    )


def table_notes(rows: Sequence[FunctionTime], unit: str) -> list[str]:
    """Explains the marks that a table of these rows has."""
    sampled = [row for row in rows if row.function != UNSAMPLED]
    counts = [row.self_samples if row.self else row.total_samples for row in sampled]
    notes = [SHARED["unsampled"]] if len(sampled) < len(rows) else []
    if any(_rests_on_few(count, unit) for count in counts):
        notes.append(f"~ marks a figure that rests on fewer than {SHARED['few_samples']} samples.")
    if any(row.native_share is not None for row in rows):
        notes.append("native is the part of that line's running time outside Python's interpreter.")
    return notes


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
    unit, has_base = before.unit, before.total > 0

    def cells(change: float, share: float) -> list[str]:
        signed = ("-" if change < 0 else "+") + amount(abs(change), unit)
        return [signed, f"{share:+.1%}" if has_base else "-"]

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
    if not is_judged(before, after):
        verdict = "with no sample counts, no change is known to be significant"
    growth = f" ({after.total / before.total - 1:+.1%})" if before.total else ""
    totals = f"{amount(before.total, unit)} -> {amount(after.total, unit)}{growth}"
    return "\n".join(
        [
            f"{before.metric}: {totals}; {verdict}",
            table(["self", "self%", "total", "total%", "change", "function"], lines),
            "Percentages are of the earlier total. ~ is within noise, or under 1%.",
            *about_metric(before),
        ]
    )


def headline(profile: Profile) -> str:
    line = f"{profile.metric}: {amount(profile.total, profile.unit)}"
    if profile.unit != "samples" and (samples := sample_count(profile)) is not None:
        line += f" from {samples:,} samples"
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
    notes = [*about_metric(profile), *profile.coverage.gaps()]
    return "\n".join(lines + [f"note: {printable(note)}" for note in notes])
