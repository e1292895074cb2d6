"""Speech to text: what a recogniser is, how streams share one, and Whisper."""
