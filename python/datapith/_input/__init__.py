"""From what users pass to what the extension reads."""
