"""Numbers, sides and keys as text. There is one way to say each, so that answers, pages and the workbench agree."""
