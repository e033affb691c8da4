"""What every feature is built in: the base app, pages, lists and dialogs."""
