"""From scored tickets to proposals, and what people decide about them."""
