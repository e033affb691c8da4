"""What settings mean."""
