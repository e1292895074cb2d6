"""What a story follows: the earlier reports of its event, and what it adds to them."""
