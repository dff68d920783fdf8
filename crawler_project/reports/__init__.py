"""What the store can tell about a crawl, for the terminal and the console alike."""
