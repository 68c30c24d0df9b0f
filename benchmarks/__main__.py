"""Run the benchmarks, and print a Markdown table for each: `python -m benchmarks [NAME…] [--chart FILE]`."""

import argparse
import compileall
import os
from importlib import import_module
from pathlib import Path

import fcagraph
from benchmarks.chart import chart
from benchmarks.measure import Comparison

USUAL = ["mining", "shapes", "stores", "changing", "from_cypher", "commands", "reading", "papers", "implications"]
USUAL += ["rules", "factors", "classifying", "exploration", "drawing", "serving", "growth", "growth_neo4j", "waits"]
LONG = ["large"]
COMPARED = {"job": "---", "ours, s": "--:", "against": "---", "s": "--:", "ratio": "--:", "": "---"}
"""The headings over a `Comparison`, with their alignments. A benchmark that gives other rows has its own `HEADINGS`."""


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m benchmarks", epilog="FCAGRAPH_DATASETS names a folder of public tables."
    )
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help=f"of {', '.join(USUAL + LONG)}; by default all but the last"
    )
    parser.add_argument("--chart", type=Path, metavar="FILE", help="draw the mining results as SVG")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - {*USUAL, *LONG}:
        parser.error(f"there is no benchmark {unknown.pop()}")
    # An installed package has its bytecode, as the peers' has. A work tree may not.
    compileall.compile_dir(Path(fcagraph.__file__).parent, quiet=1)
    datasets = Path(folder).resolve() if (folder := os.environ.get("FCAGRAPH_DATASETS")) else None
    for name in arguments.names or USUAL:
        module, results = import_module(f"benchmarks.{name}"), []
        headings = getattr(module, "HEADINGS", COMPARED)
        print(f"\n## {name}\n\n| {' | '.join(headings)} |\n|{'|'.join(headings.values())}|", flush=True)
        for result in module.run(datasets):
            print(f"| {' | '.join(_cells(result) if isinstance(result, Comparison) else result)} |", flush=True)
            results.append(result)
        if name == "mining" and arguments.chart:
            arguments.chart.write_text(
                chart([result for result in results if result.peer == "pyfim"]), encoding="utf-8"
            )


def _cells(result: Comparison) -> list[str]:
    job, ours, peer, theirs, remark = result
    return [job, f"{ours:.3g}", peer, f"{theirs:.3g}", f"{theirs / ours:.2f}", remark]


if __name__ == "__main__":
    main()
