"""Works out an action's verdict at one instant, and puts it into words."""
