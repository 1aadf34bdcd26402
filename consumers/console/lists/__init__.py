"""The pages that list things: the queue, a blocker's cases, actions, dead letters and callbacks."""
