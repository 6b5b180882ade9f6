"""The functions behind the commands. Use them as `ethotrace.run` and so on."""
