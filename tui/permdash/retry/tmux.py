from permdash.retry.carriers.tmux import find_pane, focus, paste

__all__ = ["find_pane", "focus", "paste"]
