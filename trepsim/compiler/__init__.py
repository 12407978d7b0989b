"""The compiler: from validated rules to a short list of operations on columns of fights."""
