"""The command line. Each command is a few lines over the Python API."""

from fcagraph.cli import (
    asking,
    browse,
    changing,
    draw,
    explain,
    explore,
    factors,
    generators,
    insights,
    keeping,
    loading,
    predict,
    serve,
    table,
)
from fcagraph.cli.app import command, main

__all__ = ["main"]

command("Mine and store", loading.load, loading.mine)
command("Change", changing.refresh, changing.append, changing.update, changing.remove, changing.diff)
command("Ask", table.table, table.concepts, asking.layer, asking.parents, asking.children, asking.concept)
command("Ask", generators.generators, asking.reduct, asking.topology, asking.query, asking.cypher)
command("Sum up", insights.implications, insights.rules, insights.top, factors.factors, predict.predict)
command("Learn", explore.explore, explore.implies, explain.explain)
command("See", serve.serve, draw.draw, browse.browse)
command("Keep", keeping.list_, keeping.show, keeping.check, keeping.export, keeping.copy, keeping.drop, keeping.clean)
