"""What all results share: one protocol, statistics, tables, the figure style and pages."""
