"""A verdict for each link, with what it defines, what is carried from it, and its likely slip."""
