"""What people read: HTML pages, figures and plain tables."""
