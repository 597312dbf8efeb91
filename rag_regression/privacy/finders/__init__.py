"""One module for each way of recognising personal data. A finder takes a passage and yields spans."""
