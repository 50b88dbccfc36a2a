"""The `symstat` command: arguments, files and exit codes."""
