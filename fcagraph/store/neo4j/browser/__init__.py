"""Neo4j Browser: its address with a query filled in, and the style and favourites to drop on it."""
