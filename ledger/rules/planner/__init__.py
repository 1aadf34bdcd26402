"""The retry planner, which scores a proposed recovery and records nothing."""
