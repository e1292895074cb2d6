"""Rules, and the messages that tell people when one fires."""
