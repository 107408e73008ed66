"""What the XML formats share, and WMT's test sets."""
