"""Shell commands, read as the client reads them."""
