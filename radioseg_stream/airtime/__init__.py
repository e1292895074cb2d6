"""What is on air: the decoder that cuts units into stories and segments."""
