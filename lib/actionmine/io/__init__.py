"""One way in for every command and the API, and one way out."""
