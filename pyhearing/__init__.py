"""The spatial front end of a hearing aid: find who is talking and lift that voice out of noise."""
