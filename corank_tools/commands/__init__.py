"""One file for each command: its flags, a library call and the stream."""
