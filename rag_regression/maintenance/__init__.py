"""What keeps a suite true as the product changes: drift, staleness, calibration, mutation, signals."""
