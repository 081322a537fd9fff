"""Claims, tables, figures and pages. No other part of the package draws."""
