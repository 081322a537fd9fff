"""Timing on this machine, and emulation of Cortex-M boards."""
