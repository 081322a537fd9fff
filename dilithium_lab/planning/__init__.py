"""What a deadline or a miss rate takes, in attempts, time and memory."""
