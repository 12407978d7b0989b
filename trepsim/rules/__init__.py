"""Rule files: from TOML text to validated rules."""
