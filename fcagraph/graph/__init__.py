"""The graph that is stored: its schema and versions, and results as tables of nodes and relationships and back."""
