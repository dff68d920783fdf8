"""The owner's console. Its pages show, and its forms call, the operations of the API."""
