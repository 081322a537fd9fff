"""Drawing code, one module for each topic, built on `report.style`."""
