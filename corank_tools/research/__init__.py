"""What ``make weights`` and ``make paper-tables`` run. No command needs it."""
