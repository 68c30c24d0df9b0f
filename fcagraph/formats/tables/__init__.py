"""From rows of cells, in any format, to a context: a table, pairs or baskets."""
