"""What a destination's statement shows about the steps that were sent there."""
