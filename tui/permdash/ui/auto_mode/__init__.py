"""The Auto mode tab, its environment form and the critique."""
