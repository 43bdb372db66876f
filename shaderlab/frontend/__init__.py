"""From source text to the typed tree, and from there to the IR."""
