"""Line-aligned files, and decoders' n-best lists."""
