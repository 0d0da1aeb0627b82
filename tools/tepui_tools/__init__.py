"""The Python behind the commands in bin/."""
