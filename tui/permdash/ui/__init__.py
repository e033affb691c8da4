"""The pane: Textual and nothing else."""
