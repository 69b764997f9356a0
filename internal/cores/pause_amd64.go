package cores

// pause tells the core that it is spinning, which leaves more to its sibling.
func pause()
