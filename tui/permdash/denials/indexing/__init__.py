"""The incremental scan of the transcripts, and the SQLite index that it fills."""
