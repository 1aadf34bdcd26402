"""Records as evidence: exported, checked, restored and erased."""
