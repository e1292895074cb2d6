"""From encoded sound to utterances: decoding, levelling, voice detection and pause splitting."""
