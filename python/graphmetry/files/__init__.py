"""Users' files. Libraries do the parsing; this package decides what was meant."""
