"""Reading and writing users' files: lines, tables, labelled rows and dumps. Nothing here needs torch."""
