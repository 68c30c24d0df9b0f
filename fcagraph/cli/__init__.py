"""The command line. Each command is a few lines over the Python API."""

from fcagraph.cli import asking, browse, draw, explain, insights, keeping, loading
from fcagraph.cli.app import command, main

__all__ = ["main"]

command("Mine and store", loading.load, loading.mine, loading.append)
command("Ask", asking.layer, asking.parents, asking.children, asking.concept, asking.reduct, asking.topology)
command("Ask", insights.implications, insights.rules, insights.top)
command("Ask", asking.query, asking.cypher)
command("See", draw.draw, browse.browse, explain.explain)
command("Keep", keeping.list_, keeping.show, keeping.check, keeping.export, keeping.copy, keeping.drop, keeping.clean)
