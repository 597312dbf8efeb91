"""From scored tickets to proposed cases."""
