"""The editor, the preview and undo, which the features share."""
