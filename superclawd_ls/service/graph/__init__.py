"""The knowledge graph's use cases. A module here loads numpy only once there is work for it."""
