"""The scan of the transcripts, their index, and what is replayed over them."""
