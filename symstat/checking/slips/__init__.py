"""Known slips. Each is one entry in one of these files, and a macro of its name in `steps/slips.j2`."""
