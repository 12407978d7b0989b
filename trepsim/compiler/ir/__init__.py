"""Values, their ranges, the graph of steps, and its assembly. Nothing here knows what a fight is."""
