"""How each kind of call is judged. `rules.matcher` is the way in."""
