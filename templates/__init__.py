"""The wording and layout of every document that symstat writes."""
