"""Working turned into documents: wording from the templates, typeset mathematics, and each format."""
