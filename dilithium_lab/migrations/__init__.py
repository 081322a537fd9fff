"""What earlier releases stored, brought up to date. No other package knows their layouts."""
