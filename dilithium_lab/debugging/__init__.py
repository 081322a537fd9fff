"""Why a signature fails, and where another implementation first goes wrong."""
