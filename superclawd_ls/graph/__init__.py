"""The knowledge graph's arithmetic: entities, links, topics, and the picture."""
