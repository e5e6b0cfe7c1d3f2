"""Reading users' files and writing results. Libraries do the parsing; this decides what was meant."""
