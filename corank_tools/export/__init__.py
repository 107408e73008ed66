"""What mt-export writes of each record, whatever the format."""
