"""Which step a provider's callback is about, and what it tells that step."""
