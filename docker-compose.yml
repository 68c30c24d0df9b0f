# `docker compose up -d`, and then `--db neo4j`. Browser is at http://localhost:7474 (user neo4j, password fcagraph).
services:
  neo4j:
    image: neo4j:5.26.30-community
    ports:
      - "127.0.0.1:7474:7474"
      - "127.0.0.1:7687:7687"
    environment:
      # Read at the first start only. docs/neo4j.md tells how to change the password later.
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:-fcagraph}
      NEO4J_server_memory_heap_max__size: 1g
      NEO4J_server_memory_pagecache_size: 1g
      # Bulk loads would otherwise leave gigabytes of transaction logs.
      NEO4J_db_tx__log_rotation_retention__policy: 256M size
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      # Browser then draws the relationships that a query returns, and no others.
      NEO4J_browser_post__connect__cmd: "config {autoComplete: false}"
    volumes:
      - neo4j-data:/data
    healthcheck:
      test: ["CMD-SHELL", "cypher-shell -u neo4j -p \"$${NEO4J_AUTH#*/}\" 'RETURN 1'"]
      interval: 10s
      timeout: 10s
      retries: 12
      start_period: 20s

volumes:
  neo4j-data:
