"""The benchmarks' results, as a table, a summary and JSON."""

import json
from collections import defaultdict
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean, geometric_mean

BASELINE = "Blender"


@dataclass
class Row:
    layout: str
    islands: int
    rotation: str
    packer: str
    coverage: float  # 0 to 1
    least_gap_px: float | None  # None where it was not measured, or there is one island
    seconds: float
    peak_mib: float | None


HEADING = (
    f"{'layout':20}{'islands':>9}  {'rotation':9}{'packer':18}"
    f"{'coverage':>9}{'gap px':>8}{'seconds':>9}{'peak MiB':>10}{'lead':>7}{'speed':>9}"
)


def _baseline(row: Row, rows: list[Row]) -> Row | None:
    wanted = (row.layout, row.rotation, BASELINE)
    matches = (other for other in rows if (other.layout, other.rotation, other.packer) == wanted)
    return None if row.packer == BASELINE else next(matches, None)


def line(row: Row, rows: list[Row]) -> str:
    gap = "-" if row.least_gap_px is None else f"{row.least_gap_px:.2f}"
    peak = "" if row.peak_mib is None else f"{row.peak_mib:.0f}"
    text = (
        f"{row.layout:20.19}{row.islands:9}  {row.rotation:9}{row.packer:18}"
        f"{row.coverage:9.1%}{gap:>8}{row.seconds:9.3f}{peak:>10}"
    )
    if base := _baseline(row, rows):
        text += f"{100 * (row.coverage - base.coverage):+7.1f}{base.seconds / row.seconds:8.2f}x"
    return text


def by_rotation_and_packer(rows: list[Row]) -> dict[tuple[str, str], list[Row]]:
    """Leaves out a layout on which some packer failed, so that all means are over the same ones."""
    groups = defaultdict(list)
    for row in rows:
        groups[row.rotation, row.packer].append(row)
    shared = {row.layout for row in rows}.intersection(
        *({row.layout for row in group} for group in groups.values())
    )
    return {key: [row for row in group if row.layout in shared] for key, group in groups.items() if shared}


def means(group: list[Row]) -> tuple[float, float]:
    """The geometric mean of the seconds, and the mean coverage."""
    return geometric_mean(row.seconds for row in group), fmean(row.coverage for row in group)


def summary(rows: list[Row]) -> str:
    lines = []
    for (rotation, packer), group in by_rotation_and_packer(rows).items():
        seconds, coverage = means(group)
        text = f"{rotation} {packer}, mean of {len(group)}: {coverage:.1%} in {seconds:.3f} s"
        if pairs := [(row, base) for row in group if (base := _baseline(row, rows))]:
            leads = [100 * (row.coverage - base.coverage) for row, base in pairs]
            speed = geometric_mean(base.seconds / row.seconds for row, base in pairs)
            text += f", lead {fmean(leads):+.1f} (worst {min(leads):+.1f}), {speed:.2f}x Blender's speed"
        lines.append(text)
    return "\n".join(lines)


def save(rows: list[Row], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps([asdict(row) for row in rows], indent=1) + "\n", encoding="utf-8")


def load(path: Path) -> list[Row]:
    return [Row(**fields) for fields in json.loads(path.read_text(encoding="utf-8"))]
