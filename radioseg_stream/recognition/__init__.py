"""Speech to text with Whisper on CTranslate2."""
