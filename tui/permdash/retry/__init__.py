"""Which way fits a denial, the message, its carriers and the outcome."""
