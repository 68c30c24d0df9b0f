"""Run the benchmarks, and print a Markdown table for each: `python -m benchmarks [NAME…] [--chart FILE]`."""

import argparse
import os
from importlib import import_module
from pathlib import Path

from benchmarks.chart import chart

USUAL = ["mining", "shapes", "stores", "changing", "from_cypher", "commands", "reading", "papers", "implications"]
USUAL += ["rules", "factors", "classifying", "exploration", "drawing", "serving", "growth", "waits"]
LONG = ["large"]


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
    datasets = Path(folder).resolve() if (folder := os.environ.get("FCAGRAPH_DATASETS")) else None
    for name in arguments.names or USUAL:
        print(f"\n## {name}\n\n| job | ours, s | against | s | ratio | |\n|---|--:|---|--:|--:|---|", flush=True)
        results = []
        for result in import_module(f"benchmarks.{name}").run(datasets):
            job, ours, peer, theirs, remark = result
            print(f"| {job} | {ours:.3g} | {peer} | {theirs:.3g} | {theirs / ours:.2f} | {remark} |", flush=True)
            results.append(result)
        if name == "mining" and arguments.chart:
            arguments.chart.write_text(
                chart([result for result in results if result.peer == "pyfim"]), encoding="utf-8"
            )


if __name__ == "__main__":
    main()
