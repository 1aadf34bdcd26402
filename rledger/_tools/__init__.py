"""Tools of an AI agent, each call of which is an action with one step."""
