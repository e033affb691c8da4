"""The outside: the client program, transcript rows and live sessions."""
